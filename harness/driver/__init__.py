"""Running a game: its processes, the pipes to them, and the IPC objects that they make.

A `Room` is one game in progress. It talks to each player through a `Link`, and starts them on a
`Host`: either a bubblewrap sandbox of the room's own, or this machine by plain fork and exec.
Nothing here knows the rules of the game.
"""
