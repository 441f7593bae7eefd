"""Checking and generating maps."""
