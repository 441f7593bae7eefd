"""The back end for Linux and macOS."""

from goldchase.room.posix.bells import Bells, running
from goldchase.room.posix.site import Site

__all__ = ["Bells", "Site", "running"]
