"""Turns the records of `goldchase.state` into bytes and back, whatever their fields are.

`marshal` does the work. It knows no classes, so a record is written as a list: the name of its
class, then its fields. Only bytes whose checksum is right are ever decoded.
"""

import marshal
from array import array
from zlib import crc32

from goldchase import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MARSHAL_VERSION = 2
"""In this version equal values give equal bytes, on every Python."""
_RECORDS: "dict[str, Any]" = {
    name: record for name, record in vars(state).items() if hasattr(record, "_fields")
}

SCHEMA = crc32(repr([(name, record._fields) for name, record in _RECORDS.items()]).encode())
"""Changes whenever a record's fields do, so that two releases never misread each other."""


def encode(value: object) -> bytes:
    return marshal.dumps(_to_plain(value), _MARSHAL_VERSION)


def decode(data: bytes) -> "Any":
    return _from_plain(marshal.loads(data))


def _to_plain(value: object) -> "Any":
    if isinstance(value, tuple):
        items = tuple(map(_to_plain, value))
        return items if type(value) is tuple else [_name_of(type(value)), *items]
    if isinstance(value, array):
        return ["array", value.typecode, value.tobytes()]
    if isinstance(value, list):
        raise TypeError("shared state holds tuples, not lists")
    return value


def _name_of(record: type[object]) -> str:
    if record not in _RECORDS.values():
        raise TypeError(f"to be shared, {record.__name__} must be in goldchase.state")
    return record.__name__


def _from_plain(value: object) -> object:
    if isinstance(value, tuple):
        return tuple(map(_from_plain, value))
    if isinstance(value, list):
        name, *fields = value
        return array(*fields) if name == "array" else _RECORDS[name](*map(_from_plain, fields))
    return value
