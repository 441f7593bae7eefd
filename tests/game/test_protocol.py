"""The game as a test driver sees it, with its exact counters."""

import time
import zlib

import pytest

from goldchase.board import FOOL, GOLD
from tests.support.rooms import skip_wait, status_of
from tests.support.seeded import Script

SEED = ("--seed", 5)


@pytest.fixture
def three(drive):
    """Three players who have caught up with each other, and the same game on paper."""

    def three(*options):
        players = [drive("tiny", *SEED, *options) for _ in range(3)]
        for player in players:
            player.press()
        return Script("tiny", 5, players=3, steal="--steal" in options), *players

    return three


def last_key(player, keys):
    """The draws and notices that the last of the keys brings."""
    player.press(keys[:-1])
    return player.press(keys[-1])


def test_the_handshake(drive, map_file):
    player = drive(map_file(2, "* *", "* *", "* *", "***"))
    assert (player.rows, player.cols) == (4, 3)
    assert sorted(player.first_board) == [0x01, *[0x20] * 9, 0x40, 0x80]
    assert player.last == (0, 0, player.first_board)


def test_a_step_draws_once_and_other_keys_do_nothing(drive, map_file):
    player = drive(map_file(0, "*  "))
    player.press("l")
    for left, right in ("hl", "ad"):
        assert player.press(left) == (1, 0)
        assert player.last.board == b"\x20\x01\x00"
        assert player.press(left + "jksw.rq?.\x1b\n") == (0, 0)
        assert player.press(right) == (1, 0)
        assert player.press(right + "\xff") == (0, 0)


def test_others_moves_are_one_draw_and_none_if_they_cancel_out(drive, map_file):
    path = map_file(0, "   ")
    one, two = drive(path), drive(path)
    assert one.press() == (1, 0)
    two.press("hh"), one.press("hh")
    assert one.last.board == b"\x03\0\0"
    two.press("ll")
    assert one.press() == (1, 0)
    two.press("hl")
    assert one.press() == (0, 0)


def test_a_round_from_start_to_the_next(three):
    script, one, two, _ = three()
    assert last_key(one, script.take_fools_gold(1)) == (1, 1)
    assert last_key(one, script.take_gold(1)) == (1, 1)
    assert two.press() == (1, 0)
    assert not any(bits & (GOLD | FOOL) for bits in two.last.board)
    assert last_key(one, script.escape(1)) == (1, 1)
    assert two.press("hjkl") == (1, 1)
    assert two.press(script.ready(2)) == one.press() == (1, 1)
    assert one.last.board == two.last.board == script.board
    assert one.notices == [
        "Fool's gold! Keep looking.",
        "You found the real gold! Now get out by an exit.",
        "You Won!",
        "Player 2 started round 2.",
    ]
    assert two.notices == ["Player 1 won!", "You started round 2."]


def test_a_new_round_that_looks_like_the_last_one_is_not_drawn(drive, map_file):
    path = map_file(1, "  ")
    script, winner, other = Script(path, 5, players=2), drive(path, *SEED), drive()
    drawn = set()
    for _ in range(6):
        before = other.last.board
        winner.press(script.win(1) + script.ready(1))
        draws, _ = other.press()
        assert draws == (other.last.board != before)
        drawn.add(draws)
    assert drawn == {0, 1}


def test_joining_after_a_win_starts_a_round(three, drive):
    script, one, _, _ = three()
    one.press(script.win(1))
    assert drive().press() == (0, 0)
    assert one.press() == (1, 1)


def test_stealing(three):
    script, one, two, other = three("--steal")
    one.press(script.take_fools_gold(1))
    assert last_key(one, script.take_gold(1)) == (1, 1)
    assert two.press() == other.press() == (1, 1)
    assert last_key(two, script.walk(2, script.square(1))) == (1, 1)
    assert one.press() == other.press() == (1, 1)
    two.press(script.escape(2))
    assert two.notices[-1] == "You Won!"


@pytest.mark.parametrize("how", ["Q", "kill"])
def test_the_carrier_drops_the_gold_where_they_stood(three, how):
    script, one, two, _ = three()
    one.press(script.take_gold(1) + script.walk(1, script.square(3)))
    two.press()
    one.process.kill() if how == "kill" else one.press("Q")
    one.wait()
    assert two.press() == (1, 1)
    assert two.last.board[script.square(1)] == GOLD | 0b100


def test_quitting_writes_a_last_record_and_then_ends(drive):
    player = drive("tiny")
    assert player.press("Q") == (1, 0)
    assert not any(bits & 1 for bits in player.last.board)
    assert player.record() is None
    assert player.wait() == (0, "")


def test_messages_reach_only_those_addressed(three):
    _, one, two, other = three()
    assert one.press("m2hjkl Q\r") == (0, 0)
    assert (two.press(), other.press()) == ((0, 1), (0, 0))
    assert two.press("bwide 日本 %s \\ é!\x7f\n") == (0, 0)
    assert (one.press(), other.press()) == ((0, 1), (0, 1))
    assert two.notices == ["Player 1 says: hjkl Q"]
    assert one.notices == [r"Player 2 says: wide 日本 %s \\ é"]


def test_a_message_that_is_not_sent_moves_and_tells_nobody(three):
    _, one, two, _ = three()
    unsent = ["bhjkl\x1b", "m\x1b", "b \n", "m1hl\n", "m5hl\n", "mhjkl\n"]
    for count, keys in enumerate(unsent, 1):
        assert one.press(keys) == two.press() == (0, 0), keys
        one.press("bok\n")
        two.press()
        assert two.notices == ["Player 1 says: ok"] * count, keys


def test_control_characters_and_bad_bytes_arrive_as_text(three):
    _, one, two, _ = three()
    one.press(b"b\x07\x00\xc2\x9b\xe6a\t" + b"x" * 300 + b"\n")
    two.press()
    assert two.notices == ["Player 1 says: ???\ufffda " + "x" * 194]


def test_a_player_who_was_away_is_told_what_they_missed(three):
    _, one, two, other = three()
    one.press("m2first\n" + "m3x\n" * 130)
    two.press(), other.press()
    assert two.notices == ["You missed 1 message while away."]
    assert other.notices == ["You missed 3 messages while away.", *["Player 1 says: x"] * 127]


def test_the_board_changes_only_under_the_lock(drive, map_file):
    player = drive(map_file(0, "  "))
    player.press("h")
    assert any(event.startswith("object shm ") for event in player.events)
    seen = len(player.events)
    player.press("l")
    before, after = (f"{zlib.crc32(board):08x}" for board in (b"\1\0", b"\0\1"))
    assert player.events[seen:] == [f"lock {before}", f"unlock {after}"]


def test_a_seed_repeats_a_game_and_no_seed_does_not(drive):
    def board(*options):
        player = drive("caverns", *options)
        player.press("Q"), player.wait()
        return player.first_board

    assert board(*SEED) == board(*SEED) != board("--seed", -5)
    assert board() != board()


def test_a_spectator_takes_no_seat_and_sees_all_gold_alike(drive):
    player, spectator = drive("tiny"), drive("--watch")
    assert spectator.first_board == player.first_board.replace(bytes([GOLD]), bytes([FOOL]))
    assert spectator.press("hjklbhi\n") == player.press() == (0, 0)


def test_the_screens_own_keys_mean_nothing_to_a_driver(drive):
    assert drive("caverns").press("pPfnti+-=_ HJKLWASDRyMB") == (0, 0)


def test_in_a_match_every_step_is_taken_but_none_before_its_time(room, drive, map_file):
    player = drive(map_file(1, "  "), "--wins=1")
    assert player.first_board == b"\0\0" and player.press("hl") == (0, 1)
    asked = time.monotonic()
    assert player.press("r") == (1, 1)
    there, back = ("l", "h") if player.last.board[0] == 1 else ("h", "l")
    assert status_of(room).match.starts_at >= asked + 3
    skip_wait(room, leaving=0.4)
    starts_at = status_of(room).match.starts_at
    assert player.press(there) == (1, 1)
    assert time.monotonic() >= starts_at
    assert player.press((back + there) * 3) == (6, 0)
    assert time.monotonic() >= starts_at + 6 / 8
    player.press(there)
    assert player.notices[-2:] == ["You Won!", "You take the match! Press r for a rematch."]


def test_curses_is_not_imported(drive, tmp_path):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    (tmp_path / "reporting.py").write_text(
        f"{report}\nfrom goldchase.render.test_map import TestMap"
    )
    player = drive("--renderer", "reporting:TestMap", cwd=tmp_path)
    player.press("Q")
    modules = set(player.wait()[1].split())
    assert "goldchase.game" in modules
    assert not modules & {"curses", "_curses", "numpy", "rich"}
