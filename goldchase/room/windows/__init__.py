"""The back end for Windows."""

import sys

# ruff: noqa: E402
assert sys.platform == "win32"  # mypy reads no further on other systems.

from goldchase.room.windows.connection import Connection
from goldchase.room.windows.notifier import Notifier, running

__all__ = ["Connection", "Notifier", "remove_abandoned", "running"]


def remove_abandoned() -> None:
    """There are none: Windows removes each object with its last handle."""
