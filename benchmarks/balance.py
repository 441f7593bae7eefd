"""How fair and lively a match is, from bots playing rounds on paper by the real rules."""

import argparse
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from statistics import mean, median

from benchmarks import Row
from tests.support.simulation import BEGINNER, NEAREST_FIRST, Played, play_rounds

MAPS = ("caverns", "maze", "arena", "random")
SEED = 2027
"""The rules and the bots were tuned on seed 1. Tune them on any seed but this one."""
EQUALS = {
    "two normal bots": ["normal"] * 2,
    "two hard bots": ["hard"] * 2,
    "two easy bots": ["easy"] * 2,
    "five normal bots": ["normal"] * 5,
}
DUELS = {
    "hard against nearest-first": ["hard", NEAREST_FIRST],
    "hard against normal": ["hard", "normal"],
    "normal against easy": ["normal", "easy"],
    "a model beginner against easy": [BEGINNER, "easy"],
}
CLEAR_CUT = ("hard against normal", "normal against easy", "a model beginner against easy")
"""These are so far from even that fewer rounds will do."""

# The targets, for two players.
BETTER_START, FINDER, STEAL, SECONDS = (0, 0.55), (0.55, 0.75), (0.35, 0.60), (8, 30)
THINKING = (0.60, 1)


def measure(options: argparse.Namespace) -> Iterator[Row]:
    """The time in each row is that of the median round."""
    rounds = 100 if options.quick else 1000
    jobs = [
        (task, name, rounds // 5 if task in CLEAR_CUT else rounds)
        for task in (*EQUALS, *DUELS)
        for name in MAPS
    ]
    jobs.append(("two normal bots", "narrow random", rounds))
    with ProcessPoolExecutor() as pool:
        yield from pool.map(row, *zip(*jobs, strict=True))


def row(task: str, map_name: str, rounds: int) -> Row:
    skills = (EQUALS | DUELS)[task]
    played = list(play_rounds(map_name, skills, rounds, SEED))
    seconds = median(one.seconds for one in played)
    if task in DUELS:
        note = _share("the first wins", [one.winner == 0 for one in played], THINKING)
    else:
        note = _between_equals(played, has_targets=len(skills) == 2)
        if len(skills) == 2 and not SECONDS[0] <= seconds <= SECONDS[1]:
            note += "; MISSES the round's length"
    return Row(f"balance, {task}", f"{map_name}, {rounds} rounds", seconds, note=note)


def _between_equals(played: list[Played], has_targets: bool) -> str:
    uneven = [one for one in played if one.better_start is not None]
    shares = (
        ("better start wins", [one.winner == one.better_start for one in uneven], BETTER_START),
        ("finder wins", [one.winner == one.finder for one in played], FINDER),
        ("a steal in", [one.steals > 0 for one in played], STEAL),
    )
    return "; ".join(
        _share(words, facts, target if has_targets else (0, 1)) for words, facts, target in shares
    )


def _share(words: str, facts: list[bool], target: tuple[float, float]) -> str:
    share = mean(facts)
    return f"{words} {share:.0%}" + " (MISSES its target)" * (not target[0] <= share <= target[1])
