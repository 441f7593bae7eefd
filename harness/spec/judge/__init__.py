"""Compares what a game showed with the model, and names the rule and the likely cause of a fault.

Nothing here does I/O. A fault is not fatal if the model can follow the game past it.
"""
