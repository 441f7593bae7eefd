"""What both games need from a terminal. Knows neither game.

Only `screen` and the platform consoles import curses.
"""
