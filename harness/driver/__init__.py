"""Running a game: its processes, the pipes to them, and the IPC objects that they make."""
