"""The game on the full screen.

The state of a game is `game.Game`, or `breaker.Breaker` when the computer guesses. Nothing else
decides who wins. The rest is the state of the screen, in layers that need no terminal:

- `row.Row` is the row that is being edited.
- A `mode.Mode` turns keys and clicks into edits and moves, and describes a `Board` to draw.
- `dealer.Dealer` opens the mode for a kind of game, with a saved game if there is one.
- `app.App` takes the keys that work in every mode, and opens the pages.

Only `loop`, `painter`, `viewer` and `pen` touch the terminal.
"""
