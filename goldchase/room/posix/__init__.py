"""The back end for Linux and macOS."""

import sys

# ruff: noqa: E402
assert sys.platform != "win32"  # mypy reads no further on other systems.

from goldchase.room.posix.connection import Connection, remove_abandoned
from goldchase.room.posix.notifier import running

if sys.platform == "linux":
    from goldchase.room.posix.notifier import Notifier
else:
    from goldchase.room.posix.polling import Notifier

__all__ = ["Connection", "Notifier", "remove_abandoned", "running"]
