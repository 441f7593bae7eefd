"""The back end for Linux and macOS."""

import sys

# ruff: noqa: E402
assert sys.platform != "win32"  # mypy reads no further on other systems.

from goldchase.room.posix.bells import Bells, running
from goldchase.room.posix.site import Site

__all__ = ["Bells", "Site", "running"]
