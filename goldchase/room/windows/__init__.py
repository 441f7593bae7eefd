"""The back end for Windows."""

import sys

# ruff: noqa: E402
assert sys.platform == "win32"  # mypy reads no further on other systems.

from goldchase.room.windows.bells import Bells, running
from goldchase.room.windows.site import Site

__all__ = ["Bells", "Site", "running"]
