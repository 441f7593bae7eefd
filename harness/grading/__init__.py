"""Running many checks on many games, and adding up the marks."""
