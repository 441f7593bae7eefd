"""The rules that a game is held to, as pure data and functions. Nothing here does I/O."""
