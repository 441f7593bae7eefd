"""Running the chosen checks on each game, as many at a time as is safe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from harness.checks.registry import Check
from harness.driver.game import Game, Settings
from harness.grading.pool import Pool
from harness.grading.results import Outcome
from harness.grading.runner import awaited, foregone, run_check


@dataclass
class Entry:
    """A game in the batch. `prepare` runs in a worker, since it may have to build the game."""

    name: str
    prepare: Callable[[], Game]
    arguments: list[str]  # those that name it on a command line
    game: Game | None = None
    running: set[str] = field(default_factory=set)
    outcomes: dict[str, Outcome] = field(default_factory=dict)


def run(
    entries: Sequence[Entry],
    checks: Sequence[Check],
    settings: Settings,
    jobs: int,
    on_progress: Callable[[], None] = lambda: None,
) -> None:
    """Fill in each entry's outcomes."""
    needs = {check.name: awaited(check) & {c.name for c in checks} for check in checks}

    def error(result: Exception) -> Outcome:
        return Outcome("error", f"The harness failed: {result}")

    def prepared(entry: Entry, result: Game | Exception) -> None:
        entry.running.clear()
        if isinstance(result, Exception):
            entry.outcomes = {check.name: error(result) for check in checks}
        else:
            entry.game = result

    def finished(entry: Entry, name: str, result: Outcome | Exception) -> None:
        entry.running.remove(name)
        entry.outcomes[name] = error(result) if isinstance(result, Exception) else result

    def advance(entry: Entry) -> None:
        if entry.game is None:
            if not entry.running and not entry.outcomes and not pool.full:
                entry.running.add("")
                pool.start(entry.prepare, partial(prepared, entry))
            return
        for check in checks:
            name, done = check.name, entry.outcomes
            if name in done or name in entry.running or not needs[name] <= done.keys():
                continue
            if outcome := foregone(check, done):
                done[name] = outcome
            elif not pool.full and (entry.game.keeps_apart or not entry.running):
                entry.running.add(name)
                job = partial(run_check, check, entry.game, settings)
                pool.start(job, partial(finished, entry, name))

    with Pool(jobs) as pool:
        while waiting := [entry for entry in entries if len(entry.outcomes) < len(checks)]:
            for entry in waiting:
                advance(entry)
            if pool.busy:
                pool.collect(0.25)
            on_progress()
