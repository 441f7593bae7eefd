"""Cutting a failing run down to a short one that fails the same way."""

from collections.abc import Callable, Iterator

from harness.spec.failure import Failure
from harness.spec.script import JOIN, Script, Step

# Each replay starts a game, so there is a budget. It is not one of time, so that runs repeat.
REPLAYS = 25
KEYS = 6000


def shrink(failure: Failure, replay: Callable[[Script], Failure | None]) -> Failure | None:
    """The shortest failure found, or None if the game does not repeat itself when replayed."""
    tried: set[tuple[Step, ...]] = set()

    def fails(steps: list[Step]) -> Failure | None:
        if tuple(steps) in tried or len(tried) >= REPLAYS or sum(map(len, tried)) > KEYS:
            return None
        tried.add(tuple(steps))
        again = replay(Script(failure.script.seed, steps))
        return again if again and again.rule == failure.rule else None

    best = fails(failure.script.steps)
    if best is None or best.script != failure.script:
        return None
    while shorter := next(filter(None, map(fails, _shortenings(best.script.steps))), None):
        best = shorter
    return best


def _shortenings(steps: list[Step]) -> Iterator[list[Step]]:
    """Shorter runs, boldest first. All keep the first join and the last step."""
    middle = steps[1:-1]
    for cut in _cuts(middle, steps[-1]):
        if len(cut) < len(middle):
            yield [steps[0], *cut, steps[-1]]


def _cuts(steps: list[Step], last: Step) -> Iterator[list[Step]]:
    players = sorted({step.player for step in steps})
    yield [step for step in steps if step.player == last.player]
    yield [step for step in steps if step.player == last.player or step.key in (JOIN, "Q")]
    yield _without_loops(steps, last, players)
    for player in players:
        yield [step for step in steps if step.player != player]
        yield _without_loops(steps, last, [player])
    size = len(steps) // 2
    while size:
        for start in range(0, len(steps), size):
            yield steps[:start] + steps[start + size :]
        size //= 2


def _without_loops(steps: list[Step], last: Step, players: list[int]) -> list[Step]:
    """Drop the plain keys that only brought one of these players back to where they had been."""
    dropped: set[int] = set()
    for player in players:
        trail: dict[int, int] = {}  # square: index of the step that left it
        for index, step in enumerate([*steps, last]):
            if step.player != player:
                continue
            while step.square in trail:
                dropped.add(trail.popitem()[1])
            if step.plain and step.square is not None:
                trail[step.square] = index
            else:
                trail.clear()
    return [step for index, step in enumerate(steps) if index not in dropped]
