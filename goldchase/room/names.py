"""How rooms, and the processes in them, are known to the operating system."""

import os
from zlib import crc32

_PERSON, _ALWAYS_SET = 1, 2


def key_of(room: str) -> str:
    """Eight hex digits for any room name. The segment holds the name, so a clash is noticed."""
    return f"{crc32(room.encode()):08x}"


def new_token(person: bool) -> int:
    """A random number that identifies a process. Unlike a pid it is not used again, nor is it 0."""
    return int.from_bytes(os.urandom(8)) & ~_PERSON | _ALWAYS_SET | _PERSON * person


def is_person(token: int) -> bool:
    """Only people keep a room open; bots and spectators do not."""
    return bool(token & _PERSON)
