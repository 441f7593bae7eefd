"""Finding and opening maps: the user's files, and those that come with the game."""

import io
import os
import stat
from functools import cache

from goldchase import mapfile
from goldchase.board import Layout
from goldchase.errors import Refused

LOCAL = "mymap.txt"
DEFAULT = "caverns"
RANDOM = "random"
"""Not a file: this name asks for a map to be made."""


@cache
def bundled() -> dict[str, str]:
    """The paths of the bundled maps, by name."""
    package = os.path.dirname(os.path.abspath(__file__))
    folder = os.path.join(package, "maps")
    if not os.path.isdir(folder):  # A wheel has them inside the package, a checkout beside it.
        folder = os.path.join(os.path.dirname(package), "maps")
    files = sorted(name for name in os.listdir(folder) if name.endswith(".txt"))
    return {name.removesuffix(".txt"): os.path.join(folder, name) for name in files}


def is_fifo(name: str) -> bool:
    """Whether `name` is a pipe, which can be read only once."""
    return os.path.exists(name) and stat.S_ISFIFO(os.stat(name).st_mode)


def load(name: str | None) -> Layout:
    """The map with this path or bundled name; for None, the folder's own or the default."""
    if name is None:
        name = LOCAL if os.path.lexists(LOCAL) else bundled()[DEFAULT]
    path = name
    if not os.path.exists(name) or os.path.isdir(name):
        path = bundled().get(name.removesuffix(".txt"), name)
    if os.path.isdir(path):
        raise Refused(f"{name} is a folder; give a map file")
    try:
        with open(path, "rb") as raw:
            encoding = "utf-8" if path in bundled().values() else _encoding_of(raw.peek(4))
            file = io.TextIOWrapper(raw, encoding, "replace")
            return mapfile.parse(iter(lambda: file.readline(mapfile.MAX_LINE + 1), ""))
    except mapfile.BadMap as error:
        raise Refused(f"{name}: {error}") from None
    except OSError as error:
        choices = ", ".join(bundled())
        raise Refused(f"{name}: {error.strerror}; give a map file, or one of: {choices}") from None


def _encoding_of(start: bytes) -> str:
    import json  # A bundled map's first frame comes 1.6 ms sooner without it.

    return json.detect_encoding(start)
