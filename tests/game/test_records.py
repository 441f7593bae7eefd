"""`Record` must behave as the `NamedTuple` that the type checker takes it for."""

import copy
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldchase.records import Record


def define(base):
    class Point(base):
        row: int
        col: int
        name: str = "nobody"
        seen: bool = False

        @property
        def total(self):
            return self.row + self.col

    return Point


OURS, THEIRS = define(Record), define(NamedTuple)
NAMED = st.dictionaries(st.sampled_from(["row", "col", "name", "seen", "other"]), st.integers())


def described(make, *values, **named):
    try:
        point = make(*values, **named)
    except (TypeError, ValueError):
        return "refused"
    return tuple(point), repr(point), point.name, point.total, hash(point), copy.copy(point)


@given(st.lists(st.integers(), max_size=5), NAMED)
def test_a_record_is_made_as_a_named_tuple_is(values, named):
    assert described(OURS, *values, **named) == described(THEIRS, *values, **named)


@given(NAMED)
def test_a_record_is_changed_as_a_named_tuple_is(changes):
    assert described(OURS(1, 2)._replace, **changes) == described(THEIRS(1, 2)._replace, **changes)


def test_a_record_describes_its_fields():
    for about in ("_fields", "_field_defaults", "__match_args__"):
        assert getattr(OURS, about) == getattr(THEIRS, about)


def test_the_fields_with_defaults_come_last():
    with pytest.raises(TypeError):

        class Wrong(Record):
            row: int = 0
            col: int
