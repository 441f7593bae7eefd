"""How rooms and their occupants are known to the operating system."""

import os
from zlib import crc32


def key_of(room: str) -> str:
    """Eight hex digits for any room name. The segment holds the name, so a clash is noticed."""
    return f"{crc32(room.encode()):08x}"


def new_token(person: bool) -> int:
    """A name for one stay in a room, unlike a pid never used again. It is never 0."""
    return int.from_bytes(os.urandom(8)) & ~1 | 2 | person


def is_person(token: int) -> bool:
    """Only people keep a room open; bots and spectators do not."""
    return bool(token & 1)
