"""`Record` is `typing.NamedTuple`, but quicker to define.

The game defines some thirty records before its first frame. To import `typing`, and have it compile
code for each of them, would delay that frame by a sixth. So the modules on the way to the first
frame import `typing` only for the type checker, under `if TYPE_CHECKING`.
"""

__all__ = ["Record"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple as Record
else:
    from collections import _tuplegetter  # What `namedtuple` uses; a `property` is much slower.

    class Record(tuple):
        """A tuple whose fields are the annotations of its class, with the defaults given there."""

        def __init_subclass__(cls) -> None:
            cls._fields = cls.__match_args__ = tuple(cls.__annotations__)
            cls._field_defaults = {key: vars(cls)[key] for key in cls._fields if key in vars(cls)}
            cls._defaults = tuple(cls._field_defaults.values())
            cls._required = len(cls._fields) - len(cls._defaults)
            if tuple(cls._field_defaults) != cls._fields[cls._required :]:
                raise TypeError(f"in {cls.__name__}, the fields with defaults must come last")
            for index, field in enumerate(cls._fields):
                setattr(cls, field, _tuplegetter(index, None))

        def __new__(cls, /, *values: object, **named: object) -> "Record":
            if not named and cls._required <= len(values) <= len(cls._fields):
                return tuple.__new__(cls, values + cls._defaults[len(values) - cls._required :])
            for field in cls._fields[len(values) :]:
                if field in named:
                    values += (named.pop(field),)
                elif field in cls._field_defaults:
                    values += (cls._field_defaults[field],)
            if named or len(values) != len(cls._fields):
                raise TypeError(f"{cls.__name__} takes the fields {', '.join(cls._fields)}")
            return tuple.__new__(cls, values)

        def _replace(self, /, **changes: object) -> "Record":
            changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has no field {', '.join(changes)}")
            return changed

        def __getnewargs__(self) -> tuple[object, ...]:
            return tuple(self)

        def __repr__(self) -> str:
            fields = (f"{key}={value!r}" for key, value in zip(self._fields, self, strict=True))
            return f"{type(self).__name__}({', '.join(fields)})"
