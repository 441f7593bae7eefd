"""Each kind of fault in a C++ game fails the checks that are about it, and no others."""

import pytest

from harness.spec import mapfile
from tests.harness.support import grade, having, troubles, with_traits

HABITS = [
    "",
    "draws-first welcomes draws-twice draws-when-blocked draws-for-any-key gold-stays fool-stays"
    " map-before-player refuses-with-0 exits-with-1 random-device sleeps",
    "zero-hides-gold waits-after-win refuses-on-screen unmaps reseeds seeds-engine",
    "last-keeps-lock paints-in-a-thread fool-comes-back scolds locks-screen counts-seats",
]

CORE_FAULTS = {
    "swaps-size": "start",
    "extra-fool": "placement",
    "leaves-trail": "move",
    "swaps-keys": "move",
    "no-draw": "draw",
    "ghost": "walls",
    "bumps-loudly": "walls edges",
    "wraps": "edges",
    "leaves-without-gold": "edges",
    "no-square-0": "edge-squares",
    "silent-fool": "fools-gold",
    "silent-gold": "real-gold",
    "exits-at-pickup": "real-gold",
    "wins-at-pickup": "win",
    "no-top-exit": "win",
    "only-creator-wins": "win",
    "fool-wins": "no-false-win",
    "winner-stays": "winner-leaves",
    "private-copy": "shared-board",
    "no-sharing": "sharing",
    "overwrites": "crossing",
    "one-number": "numbers",
    "admits-sixth": "sixth-player",
    "sixth-keeps-lock": "sixth-player",
    "quitter-stays": "quit",
    "creator-unlinks": "creator-quits",
    "leaks": "clean-up",
    "leaks-semaphore": "clean-up",
    "leaks-queue": "clean-up",
    "moves-unlocked": "lock-moves",
    "up-unlocked": "lock-moves",
    "empty-lock": "lock-moves",
    "joins-unlocked": "lock-seats",
    "quits-unlocked": "lock-seats",
    "notice-under-lock": "lock-notices",
    "spare-post": "lock-released",
}

# With the checks that fail and some that pass, since whole groups would take long.
OTHER_FAULTS = [
    ("fool-takes-gold", "win", "fools-gold"),
    ("winner-unlinks", "creator-quits", "winner-leaves"),
    ("joiner-unlinks", "creator-quits", "join"),
    ("lets-two-in", "lock-moves", "lock-released"),
    ("own-semaphore", "lock-seats", "join"),
    ("no-refresh", "live-redraw", "message"),
    ("one-message", "message", "broadcast"),
    ("whisper-to-all", "message", "broadcast"),
    ("broadcast-to-one", "broadcast", "message"),
    ("formats-messages", "message-text", "message"),
    ("no-announcement", "win-announced", "win"),
    ("no-sigterm", "sigterm", "sigint sighup"),
    ("leaks", "sigterm sigint sighup end-of-input", "quit"),
    ("keeps-lock", "lock-released", "walls"),
    ("gives-up-in-a-crowd", "same-moment", "shared-board"),
    ("gold-stays", "gold-is-taken", "real-gold"),
    ("zero-hides-gold", "no-gold", "placement"),
    ("trusts-the-count", "too-much-gold", "missing-map"),
    ("trusts-the-path", "missing-map", "too-much-gold"),
    (
        "",
        "sigkill restart dropped-gold rounds exact-counters",
        "gold-is-taken no-gold end-of-input",
    ),
    ("", "more-keys message-cancelled full-board pockets bad-maps untidy-maps", "start"),
]


@pytest.mark.parametrize(("seed", "habits"), list(enumerate(HABITS)), ids=range(len(HABITS)))
def test_a_correct_game_passes_whatever_the_rules_leave_open(reference, seed, habits):
    assert troubles(grade(with_traits(reference, habits), "core live", seed=seed)) == {}


@pytest.mark.parametrize("fault", CORE_FAULTS)
def test_a_core_fault_fails_its_own_checks_only(reference, fault):
    results = grade(with_traits(reference, fault), "core", waived=frozenset(["random-walk"]))
    assert having(results, "fail", "error") == set(CORE_FAULTS[fault].split()), troubles(results)


@pytest.mark.parametrize(("fault", "failing", "passing"), OTHER_FAULTS)
def test_other_faults(reference, fault, failing, passing):
    results = grade(with_traits(reference, fault), f"{failing} {passing}", timeout=3)
    assert having(results, "fail") == set(failing.split()), troubles(results)
    assert having(results, "pass") == set(passing.split()), troubles(results)


def test_a_game_without_sharing_loses_no_other_mark(reference):
    corridor = mapfile.parse("1\n*********\n*        \n*********\n")
    game = with_traits(reference, "no-sharing")
    assert set(troubles(grade(game, "core", layout=corridor))) == {"sharing"}
    for seed in range(6):
        assert "won in" in grade(game, "play-map", layout=corridor, seed=seed)["play-map"].message


def test_a_wait_is_listed_as_one_key(reference):
    result = grade(with_traits(reference, "no-refresh"), "live-redraw", timeout=3)["live-redraw"]
    assert result.keys.split()[1:] == ["+1", "1:.", "+2", "1:."]


def test_a_rule_that_is_left_out_fails_nothing_else(reference):
    game = with_traits(reference, "no-draw")
    assert having(grade(game, "random-walk"), "fail") == {"random-walk"}
    assert troubles(grade(game, "random-walk", waived=frozenset(["draw"]))) == {}


@pytest.mark.parametrize("chance", ["", "random-device", "reseeds seeds-engine"])
def test_the_seed_decides_a_cpp_games_chance(reference, chance):
    game = with_traits(reference, f"wraps {chance}")
    once, again, other = (grade(game, "edges", seed=seed)["edges"] for seed in (1, 1, 2))
    assert once.details() == again.details()
    assert once.boards != other.boards
