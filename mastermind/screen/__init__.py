"""The curses mode. Only `loop`, `painter` and `help` touch the terminal."""
