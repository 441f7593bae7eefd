"""The back end for Linux and macOS."""

import sys

# ruff: noqa: E402
assert sys.platform != "win32"  # mypy reads no further on other systems.

from goldchase.room.posix.bells import running
from goldchase.room.posix.site import Site

if sys.platform == "linux":
    from goldchase.room.posix.bells import Bells
else:
    from goldchase.room.posix.polling import Bells

__all__ = ["Bells", "Site", "running"]
