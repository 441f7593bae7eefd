"""Rooms whose players were all killed."""

import os

import pytest

from tests.support.rooms import leftovers, segment_path, status_of

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows removes them by itself")


def make_old(room):
    os.utime(segment_path(room), (0, 0))


def test_whoever_next_leaves_any_room_removes_an_abandoned_one(room, puppet):
    puppet("tiny").kill()
    remains = leftovers(room)
    puppet("tiny", "--room", f"{room}-2").quit()
    assert remains and leftovers(room) == remains
    make_old(room)
    puppet("tiny", "--room", f"{room}-2").quit()
    assert not leftovers(room)


def test_an_old_room_with_a_player_in_it_stays(room, puppet):
    puppet("tiny")
    make_old(room)
    puppet("tiny", "--room", f"{room}-2").quit()
    assert len(status_of(room).people) == 1
