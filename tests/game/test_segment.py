import subprocess
import sys
from mmap import PAGESIZE, mmap
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldchase import rules
from goldchase.board import Area
from goldchase.room import encoding, segment
from goldchase.state import MAX_MESSAGE, MAX_NAME, Notice, Occupant, Story, Who
from tests.support.imports import ROOT
from tests.support.seeded import Script

LONGEST_NAME = "😀" * MAX_NAME


def written(script):
    memories = []

    def allocate(size):
        memories.append(mmap(-1, size + PAGESIZE))
        return memories[0]

    segment.create(allocate, script.setup).rewrite(script.state, bytes(script.board))
    return memories[0]


def test_a_newcomer_reads_what_was_written():
    script = Script("tiny", 2**64 - 1, players=2, wins=3, steal=True)
    script.start_match()
    script.take_fools_gold(1), script.take_gold(1), script.walk(2, script.square(1))
    script.apply(rules.watch(12, script.game))
    shared = segment.attach(written(script))
    assert repr(shared.setup) == repr(script.setup)  # Unlike ==, this compares the classes too.
    assert repr(shared.read()) == repr(script.state)
    assert shared.board(script.state) == script.board


def test_the_fullest_state_fits():
    script, token = Script("tiny", 1, wins=3), 2**64 - 1
    occupant = Occupant(token, LONGEST_NAME, clue=Area(0, 0, 0, 0))
    who = Who(0, token, LONGEST_NAME)
    match = script.status.match._replace(story=Story(who, who), absent=(occupant,) * 10)
    script.state = script.state.with_status(
        seats=(occupant,) * 5, spectators=(token,) * 10, winner=who, match=match
    )
    assert segment.attach(written(script)).read() == script.state


def test_a_new_field_is_shared_once_it_is_declared_and_changes_the_version(tmp_path):
    program = f"""if True:
        import sys, types
        source = open({str(ROOT / "goldchase/state.py")!r}, encoding="utf-8").read()
        state = sys.modules["goldchase.state"] = types.ModuleType("goldchase.state")
        source = source.replace("    steal: bool", "    goal: int = 0\\n    steal: bool")
        exec(source, state.__dict__)
        from goldchase.room import encoding, segment
        print(encoding.decode(encoding.encode(state.Options(goal=3))).goal, segment.VERSION)
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    goal, version = map(int, done.stdout.split())
    assert (goal, version != segment.VERSION) == (3, True)


class Stranger(NamedTuple):
    number: int


@pytest.mark.parametrize("value", [[1], (Stranger(1),), object()])
def test_what_would_not_come_back_the_same_is_not_written(value):
    with pytest.raises((TypeError, ValueError)):
        encoding.encode(value)


@given(st.integers(0, segment._SLOTS + 600), st.integers(1, 255))
def test_a_damaged_byte_is_noticed_or_harmless(offset, flip):
    script = Script("tiny", 1, players=2)
    shared = segment.attach(memory := written(script))
    shared.read()
    memory[offset] ^= flip
    try:
        assert shared.read() == script.state
    except segment.Damaged:
        assert offset < segment._SLOTS + segment._SLOT_SIZE


def test_the_ring_keeps_the_latest_notices_whole():
    script = Script("tiny", 1, players=2)
    shared, state = segment.attach(written(script)), script.state
    who = Who(0, 2**64 - 1, LONGEST_NAME)
    sent = [Notice(0b10, f"message {number}", who) for number in range(200)]
    sent.append(Notice(0b110, "😀" * MAX_MESSAGE, who, who, "private message"))
    for notice in sent:
        state = shared.post(state, notice)
    shared.post(state, Notice(1, "from a writer who died before committing"))
    assert shared.notices(1, state.status.posted) == sent[-segment.KEPT_NOTICES :]
    assert state.status.posted_to[:3] == (0, 201, 1)


def test_another_version_is_told_from_damage():
    memory = written(Script("tiny", 1))
    memory[len(segment.MAGIC)] ^= 1
    with pytest.raises(segment.OtherVersion):
        segment.attach(memory)
    memory[0] += 1
    with pytest.raises(segment.Damaged):
        segment.attach(memory)
