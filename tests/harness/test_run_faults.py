"""Each kind of fault in a C++ game fails the checks that are about it, and no others."""

from dataclasses import replace

import pytest

from harness import MINE, Failure, Settings, Table
from harness.spec import mapfile
from tests.harness.support import grade, having, troubles, with_traits

HABITS = [
    "draws-first welcomes draws-twice draws-when-blocked draws-for-any-key gold-stays fool-stays"
    " map-before-player refuses-with-0 exits-with-1 random-device sleeps only-sets-a-flag",
    "zero-hides-gold waits-after-win refuses-on-screen unmaps reseeds seeds-engine daemon"
    " a-win-ends-all asks-for-text-first",
    "last-keeps-lock paints-in-a-thread fool-comes-back scolds locks-screen counts-seats",
]

# Faults that reach into many checks. All of core is run, and what is not named here must pass.
FAR_REACHING = [
    ("swaps-size", "start", ""),
    ("counts-a-row-too-many", "start", ""),
    ("leaves-trail", "move random-walk", "same-moment"),
    ("takes-wasd", "move random-walk", ""),
    ("exits-at-pickup", "real-gold random-walk", "win winner-leaves"),
    ("wins-at-the-edge", "win random-walk", ""),
    ("edge-is-the-exit", "edge-squares win random-walk", ""),
    ("truncates-on-joining", "join", ""),
    ("fool-wins", "no-false-win random-walk", ""),
    ("overwrites", "crossing random-walk", ""),
    ("no-sharing", "sharing", ""),
    ("quits-on-small-q", "quit", ""),
    ("quitter-stays", "quit", ""),
    ("unlinks-wrong-queue", "numbers clean-up", ""),
    ("lets-two-in", "lock-moves lock-seats", "lock-notices lock-released same-moment"),
    (
        "join:exit",
        "join",
        "shared-board sharing crossing numbers sixth-player creator-quits lock-seats same-moment",
    ),
]

# With the checks that fail and their neighbours that pass, since whole groups would take long.
FAULTS = [
    ("extra-fool", "placement", "start fools-gold"),
    ("places-nobody", "placement", "start"),
    ("lands-on-pairs", "placement", "join"),
    ("lands-on-gold", "placement", "join"),
    ("swaps-keys", "move", "walls edge-squares real-gold"),
    ("no-draw", "draw", "move"),
    ("paints-in-a-thread only-the-thread-draws", "", "draw"),
    ("shows-a-title", "", "start placement join lock-seats"),
    ("draws-too-early", "draw", "move"),
    ("ghost", "walls", "move edges"),
    ("joiner-is-a-ghost", "walls", "move"),
    ("bumps-loudly", "walls edges", "no-false-win"),
    ("joiner-bumps-loudly", "walls edges", "no-false-win"),
    ("edge-is-the-exit fool-wins", "edge-squares no-false-win", "edges"),
    ("wraps", "edges", "no-false-win"),
    ("leaves-without-gold", "edges", "edge-squares real-gold"),
    ("no-square-0", "edge-squares", "move edges"),
    ("silent-fool", "fools-gold", "real-gold"),
    ("always-fooled", "fools-gold", "real-gold"),
    ("silent-gold", "real-gold", "fools-gold winner-leaves"),
    ("wins-at-pickup", "win", "real-gold winner-leaves"),
    ("wins-at-pickup no-last-record", "win", "real-gold"),
    ("no-top-exit", "win", "edges winner-leaves"),
    ("no-corner-exit swaps-size", "win", "edges"),
    ("no-top-exit scolds", "win", "winner-leaves"),
    ("no-corner-exit", "win", "edges"),
    ("left-exit-needs-a-wall", "win", "edges"),
    ("only-creator-wins", "win", "real-gold winner-leaves"),
    ("fool-takes-gold", "win", "fools-gold"),
    ("winner-stays", "winner-leaves", "quit"),
    ("private-copy", "shared-board", "join move walls quit"),
    ("quitter-zeroes redraws-itself", "crossing", "sharing quit lock-seats"),
    ("overwrites redraws-itself", "crossing", "lock-moves"),
    ("leaves-trail", "move", "live-redraw"),
    ("one-number", "numbers", "join move"),
    ("admits-sixth", "sixth-player", "numbers"),
    ("sixth-keeps-lock", "sixth-player", "lock-released"),
    ("exit:crash", "quit", "numbers creator-quits sigterm"),
    ("exit:crash", "sigterm", "move"),
    ("exit:crash a-win-ends-all", "quit", "creator-quits clean-up"),
    ("fool-wins winner-stays", "no-false-win random-walk", "edges"),
    ("no-quit", "quit", "clean-up lock-moves lock-seats lock-notices"),
    ("creator-unlinks", "creator-quits", "quit numbers"),
    ("winner-unlinks", "creator-quits", "winner-leaves"),
    ("joiner-unlinks", "creator-quits", "join"),
    ("overlooks-player-4", "creator-quits", "quit"),
    ("player-leaks-3", "clean-up", "quit"),
    ("player-leaks-4", "clean-up", "quit"),
    ("player-leaks-5", "clean-up", "creator-quits"),
    ("creator-unlinks", "creator-quits", "sigterm"),
    ("creator-unlinks", "sigterm", "message"),
    ("leaks-semaphore", "clean-up", "quit"),
    ("leaks-queue", "clean-up", "numbers"),
    ("chat-leaks-queue", "clean-up", "message"),
    ("leaks", "clean-up", "quit sigterm"),
    ("leaks", "sigterm sigint sighup end-of-input", "quit"),
    ("moves-unlocked", "lock-moves", "lock-seats lock-notices lock-released"),
    ("shows-a-copy", "", "lock-moves lock-seats shared-board"),
    ("shows-a-copy moves-unlocked", "lock-moves", "lock-seats"),
    ("leaves-trail moves-unlocked", "lock-moves", "lock-seats"),
    ("leaves-without-gold unmaps", "edges", "lock-moves"),
    ("up-unlocked", "lock-moves", "lock-seats"),
    ("empty-lock", "lock-moves", "lock-released"),
    ("joins-unlocked", "lock-seats", "lock-moves"),
    ("quits-unlocked", "lock-seats", "lock-moves"),
    ("quits-unlocked wins-at-the-edge", "lock-seats", "lock-moves"),
    ("own-semaphore", "lock-seats", "join"),
    ("notice-under-lock", "lock-notices", "lock-moves lock-released"),
    ("refuses-under-lock", "lock-notices", "sixth-player"),
    ("spare-post", "lock-released", "lock-notices"),
    ("keeps-lock", "lock-released", "move"),
    ("gives-up-in-a-crowd", "same-moment", "shared-board"),
    ("handler-locks", "same-moment", "lock-released live-redraw"),
    ("quits-quietly signals-after-any-key", "live-redraw", "quit"),
    ("no-refresh", "live-redraw", "message"),
    ("one-message", "message broadcast", "live-redraw message-text"),
    ("keeps-queues-open", "message", "broadcast"),
    ("whisper-to-all", "message", "broadcast message-text"),
    ("offers-only-5", "message", "quit clean-up broadcast"),
    ("broadcast-to-one", "broadcast", "message"),
    ("leaves-out-5", "message broadcast win-announced", "message-text"),
    ("formats-messages", "message-text", "message"),
    ("no-announcement", "win-announced", "winner-leaves"),
    ("no-announcement scolds", "win-announced", "start"),
    ("no-sigterm", "sigterm", "sigint sighup"),
    ("sigterm-crashes", "sigterm", "quit"),
    ("sigterm-unlinks", "sigterm", "creator-quits"),
    ("sigterm-overlooks-5", "sigterm", "sigint"),
    ("gold-stays", "gold-is-taken", "real-gold"),
    ("zero-hides-gold", "no-gold", "placement"),
    ("trusts-the-path", "missing-map", "too-much-gold"),
    (
        "",
        "sigkill restart dropped-gold rounds exact-counters",
        "gold-is-taken no-gold end-of-input",
    ),
    ("", "more-keys message-cancelled pockets bad-maps untidy-maps", "start"),
]

# Of the size that the trait fixed-size insists on.
OWN_MAP = b"""3
*********..*********
*..................*
*....***...........*
*...................
*..................*
...........**......*
*..................*
*..................*
******..************
""".replace(b".", b" ")
# The same in a board of the course's size, 26 rows by 80 columns.
COURSE_MAP = b"\n".join(
    [b"3", *(row.ljust(80, b"*") for row in OWN_MAP.splitlines()[1:]), *[b"*" * 80] * 17, b""]
)


@pytest.mark.parametrize(("seed", "habits"), list(enumerate(HABITS)), ids=range(len(HABITS)))
def test_a_correct_game_passes_whatever_the_rules_leave_open(reference, seed, habits):
    assert troubles(grade(with_traits(reference, habits), "core live", seed=seed)) == {}


@pytest.mark.parametrize(("fault", "failing", "skipped"), FAR_REACHING, ids=lambda row: row[:24])
def test_one_fault_costs_its_own_marks(reference, fault, failing, skipped):
    results = grade(with_traits(reference, fault), "core", steps=200)
    assert having(results, "fail", "error") == set(failing.split()), troubles(results)
    assert having(results, "skip") == set(skipped.split()), troubles(results)
    for name in skipped.split():
        assert results[name].blocked_by == failing.split()[0]
        assert results[results[name].blocked_by].message in results[name].message


@pytest.mark.parametrize(("fault", "failing", "passing"), FAULTS, ids=lambda row: row[:24])
def test_a_fault_fails_its_own_check(reference, fault, failing, passing):
    results = grade(with_traits(reference, fault), f"{failing} {passing}", timeout=1)
    assert having(results, "fail") == set(failing.split()), troubles(results)
    assert having(results, "pass") == set(passing.split()), troubles(results)


@pytest.mark.parametrize(
    ("fault", "failing"), [("trusts-the-count", "too-much-gold"), ("", "full-board")]
)
def test_a_search_for_an_empty_square_must_end(reference, fault, failing):
    results = grade(with_traits(reference, fault), f"{failing} missing-map", timeout=0.25)
    assert set(troubles(results)) == {failing} and "hung" in results[failing].message


@pytest.mark.parametrize(
    ("fault", "own_map", "failing"),
    [
        ("fixed-size", OWN_MAP, {"start"}),
        ("places-on-2080 shows-a-title", COURSE_MAP, {"placement"}),
        ("steps-by-80", COURSE_MAP, {"move", "random-walk"}),
    ],
    ids=["size", "placing", "moving"],
)
def test_a_game_that_cannot_play_our_map_is_graded_on_its_own(reference, fault, own_map, failing):
    game = replace(with_traits(reference, fault), own_map=own_map)
    assert set(troubles(grade(game, "core", steps=100))) == failing


@pytest.mark.parametrize(
    ("fault", "check", "words"),
    [
        ("key:crash", "move", "crashed"),
        ("key:hang", "move", "stopped answering"),
        ("key:exit", "move", "exited when it should have played on"),
        ("leaves-trail", "move", "old square"),
        ("swaps-keys", "move", "j is down"),
        ("left-exit-needs-a-wall", "win", "wraps round"),
        ("wins-at-the-edge", "win", "not yet a win"),
        ("quits-on-small-q", "quit", "The game quits on q"),
        ("truncates-on-joining", "join", "ftruncate"),
        ("lets-two-in", "lock-moves", "lets in one at a time"),
        ("no-sigterm", "sigterm", "no handler"),
        ("ignores-sigterm", "sigterm", "went on"),
    ],
)
def test_the_hint_follows_the_cause(reference, fault, check, words):
    assert words in grade(with_traits(reference, fault), check)[check].hint


def test_a_check_that_only_a_left_out_rule_blocks_counts_for_nothing(reference):
    game, waived = with_traits(reference, "exits-at-pickup"), frozenset(["real-gold"])
    results = grade(game, "win no-false-win random-walk", waived=waived)
    assert having(results, "pass") == {"no-false-win", "random-walk"}
    assert (results["win"].status, results["win"].weight) == ("skip", 0)


def test_a_fault_whose_own_check_is_not_run_fails_the_one_that_it_blocks(reference):
    assert having(grade(with_traits(reference, "exits-at-pickup"), "win"), "fail") == {"win"}


def test_without_the_build_check_a_game_that_does_not_build_earns_nothing(reference):
    game = replace(reference, build_failure=Failure("No main."))
    (start,) = grade(game, "start", waived=frozenset(["build"])).values()
    assert (start.status, start.weight) == ("skip", 1) and "No main." in start.message


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("lands-on-pairs", "placement"),
        ("lands-on-pairs quitter-stays", "placement"),
        ("no-square-0", "edge-squares"),
        ("no-corner-exit", "win"),
    ],
)
def test_a_rare_fault_is_found_on_every_seed(reference, fault, check):
    for seed in range(2, 6):
        assert grade(with_traits(reference, fault), check, seed=seed)[check].status == "fail"


def test_damage_from_joining_does_not_fail_same_moment(reference):
    game = with_traits(reference, "truncates-on-joining no-sharing")
    for seed in range(6):
        assert troubles(grade(game, "same-moment", seed=seed)) == {}


def test_a_winner_may_exit_without_the_key_that_it_asked_for(reference):
    with Table(with_traits(reference, "gives-up-waiting"), Settings(timeout=20)) as table:
        winner = table.start(MINE)
        winner.fetch()
        winner.walk_to(table.layout.exits("h"))
        send = winner.link.send

        def send_and_fall_behind(keys):
            send(keys)
            assert winner.link.child.wait(20)

        winner.link.send = send_and_fall_behind
        winner.press("h")
        assert table.model.winner == 1


def test_a_game_without_sharing_loses_no_other_mark(reference):
    corridor = mapfile.parse("1\n*********\n*        \n*********\n")
    game = with_traits(reference, "no-sharing")
    assert set(troubles(grade(game, "core", layout=corridor))) == {"sharing"}
    for seed in range(6):
        assert "won in" in grade(game, "play-map", layout=corridor, seed=seed)["play-map"].message


def test_a_wait_is_listed_as_one_key(reference):
    result = grade(with_traits(reference, "broadcast-to-one"), "broadcast")["broadcast"]
    assert result.keys.split()[-2:] == ["1:'b0#1\\n'", "2:."]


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
