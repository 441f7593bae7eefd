from mmap import PAGESIZE, mmap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldchase import rules
from goldchase.room import segment
from goldchase.state import MAX_MESSAGE, MAX_NAME, Notice, Occupant
from tests.support.seeded import Script


def formatted(script):
    setup, state, board = script.game
    memory = mmap(-1, segment.size(setup.layout) + PAGESIZE)
    segment.Segment(memory, setup).format(state, bytes(board))
    return memory


def test_a_newcomer_reads_what_was_written():
    script = Script("tiny", 2**64 - 1, players=2, steal=True)
    script.apply(rules.join(Occupant(9, "😀" * MAX_NAME, True, 7), script.game))
    script.apply(rules.watch(12, script.game))
    memory = formatted(script)
    assert segment.read_setup(memory) == script.game.setup
    shared = segment.Segment(memory, script.game.setup)
    assert shared.read() == script.state
    assert shared.board(script.state) == script.game.board


@given(st.integers(0, segment._RING - 1), st.integers(1, 255))
def test_a_damaged_byte_is_noticed_or_harmless(offset, flip):
    script = Script("tiny", 1, players=2)
    memory = formatted(script)
    shared = segment.Segment(memory, script.game.setup)
    shared.read()
    memory[offset] ^= flip
    try:
        assert shared.read() == script.state
    except segment.Damaged:
        assert offset < segment._SLOTS + segment._SLOT


def test_the_ring_keeps_the_latest_notices_whole():
    script = Script("tiny", 1, players=2)
    shared, state = segment.Segment(formatted(script), script.game.setup), script.state
    text = "Player 1 says: " + "😀" * MAX_MESSAGE
    sent = [Notice(0b10, text[:-3] + f"{n:03}", 0, "ann") for n in range(200)]
    sent.append(Notice(0b110, text, 0, "😀" * MAX_NAME))
    for notice in sent:
        state = shared.post(state, notice)
    shared.post(state, Notice(1, "from a writer who died before committing"))
    assert shared.notices(1, state.company.posted) == sent[-segment.KEPT_NOTICES :]
    assert state.company.mail[:3] == (0, 201, 1)


def test_another_version_is_told_from_damage():
    memory = formatted(Script("tiny", 1))
    memory[len(segment.MAGIC)] += 1
    with pytest.raises(segment.OtherVersion):
        segment.read_setup(memory)
    memory[0] += 1
    with pytest.raises(segment.Damaged):
        segment.read_setup(memory)
