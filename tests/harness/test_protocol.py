import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.spec.protocol import KEPT, Events, Object, checksum

STREAM = (
    "offers notices locks\nobject shm /a b\nfrom the future\n"
    "notice caf\u00e9\\nnot\\\\n\nlock 1\nnotice inside\nunlock 2\nunlock 2\nnotice unfinis"
).encode()


def fed(*lines):
    events = Events()
    events.feed("".join(f"{line}\n" for line in lines).encode())
    return events


@given(st.lists(st.integers(0, len(STREAM)), max_size=20).map(sorted))
def test_events_read_the_same_however_they_are_split(cuts):
    events = Events()
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        events.feed(STREAM[start:end])
    assert events.offers == {"notices", "locks"}
    assert events.objects == {Object("shm", "/a b")}
    assert list(events.notices) == ["caf\u00e9\nnot\\n", "inside"]
    assert (events.notice_under_lock, events.spare_unlocks, events.held) == ("inside", 1, None)


def test_a_flood_of_events_is_not_kept():
    events = fed(*(f"notice {n}\nobject sem /{n}" for n in range(3 * KEPT)))
    assert (len(events.notices), len(events.objects)) == (KEPT, KEPT)


def test_an_unlock_from_before_is_forgotten_with_its_change():
    events = fed("lock A", "unlock B")
    events.forget_changes()
    assert (events.released, events.has_locked) == (None, False)


def test_the_checksum_is_crc32():
    assert checksum(b"123456789") == "cbf43926"


@pytest.mark.parametrize(
    ("history", "guarded"),
    [
        ("lock A,unlock B", True),
        ("lock A,unlock X,lock X,unlock B", True),
        ("lock OLD,unlock OLD,lock A,unlock B", True),
        ("lock -,unlock B", True),
        ("lock A", True),
        ("", False),
        ("lock A,unlock A", False),
        ("lock B,unlock B", False),
        ("lock X,unlock B", False),
        ("lock A,unlock X", False),
        ("lock A,unlock X,lock Y,unlock B", False),
    ],
)
def test_a_change_from_a_to_b_must_happen_wholly_under_the_lock(history, guarded):
    assert fed(*history.split(",")).account_for("A", "B") is guarded
