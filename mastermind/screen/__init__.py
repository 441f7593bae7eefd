"""The game on the full screen.

The state of a game is `game.Game`, or `breaker.Breaker` when the computer guesses. Nothing else
decides who wins. The rest is the state of the screen, in layers that need no terminal:

- `row.Row` is the row that is being edited.
- A `mode.Mode` turns keys and clicks into edits and moves, and describes a `Board` to draw.
- `app.App` chooses the mode, opens the pages, and talks to the player about the store.

Only `loop`, `painter` and `viewer` touch the terminal.
"""
