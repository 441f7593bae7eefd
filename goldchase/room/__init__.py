"""A room: one board that several processes share, and that outlives any one of them.

`backend` has this system's `Connection` and `Notifier`, which `interface` declares. Its `running()`
gives the keys of the rooms in which a person is alive, and `remove_abandoned()` removes the rest.
"""

import sys

if sys.platform == "win32":
    from goldchase.room import windows as backend
else:
    from goldchase.room import posix as backend

__all__ = ["backend"]
