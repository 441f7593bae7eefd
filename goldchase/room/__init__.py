"""A room: one board that several processes share, and that outlives any one of them."""

import sys

if sys.platform == "win32":
    from goldchase.room import windows as backend
else:
    from goldchase.room import posix as backend

__all__ = ["backend"]
