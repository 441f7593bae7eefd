"""Running a plan's checks on many games, as many at a time as is safe.

Each worker keeps to one game for as long as there are other games to start, and then they share
what is left. Games are taken up only as workers come free, and forgotten once they are finished.

A job that meets a `Shortage` is run again. The usual cause is message queues: Linux limits their
size for the user as a whole, and two games with default-sized ones do not fit. So such a game takes
turns with its like from then on. If that does not help, the job is run with nothing beside it, and
only a shortage that outlasts this is an error.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from harness.checks.registry import CHECKS
from harness.driver import machine
from harness.driver.direct import NoSandbox, adopting_orphans
from harness.driver.game import Game, Settings
from harness.driver.machine import MachineError, Shortage
from harness.driver.sandbox import Sandbox, destroy_spare
from harness.grading import runner, verdicts
from harness.grading.plan import BUILT_IN, Plan
from harness.grading.pool import Job, Mistake, Pool
from harness.grading.results import Grade, Outcome
from harness.play.referee.workarounds import Workarounds
from harness.spec.failure import Failure

PREPARE = "(prepare)"  # the job that builds a game, before its checks
# The seconds to wait before each attempt at a job, so that another run of the harness can finish
# with what it holds. The first few attempts have other jobs beside them, and the rest run alone.
PAUSES = [0.0, 0.0, 0.1, 0.0, 0.5, 1.5]
ATTEMPTS_BESIDE_OTHERS = 3
TIMEOUTS_FOR_A_LOADED_CHECK = 6


@dataclass(eq=False)
class Entry:
    """A game to be graded, or the function that builds it, which is pickled for a worker."""

    name: str
    game: Game | Callable[[], Game]
    repeat: list[str]  # the command that grades it again, less its --checks
    outcomes: dict[str, Outcome] = field(default_factory=dict)

    def grade(self, plan: Plan) -> Grade:
        return verdicts.grade(self.name, self.outcomes, plan.weights, plan.settings, self.repeat)


def run(
    entries: Iterable[Entry], plan: Plan, jobs: int, on_progress: Callable[[int], None] | None
) -> Generator[Entry]:
    """Yield each entry as its outcomes are complete. `on_progress` is told how many there are."""
    waiting = iter(entries)
    started: list[_Progress] = []
    finished = 0
    with Pool(min(jobs, machine.most_workers())) as pool:
        while True:
            while not pool.full and (choice := _choose(started, waiting, plan)):
                pool.start(choice)
            if pool.running:
                pool.collect(0.25)
            elif not started:
                return
            for progress in [each for each in started if each.is_complete]:
                started.remove(progress)
                finished += len(plan.checks)
                yield progress.entry
            if on_progress:
                on_progress(finished + sum(len(each.entry.outcomes) for each in started))


def _choose(started: list["_Progress"], waiting: Iterator[Entry], plan: Plan) -> Job | None:
    """The job to start next, if any may be."""
    running = [each for each in started if each.running]
    for progress in started:
        if name := progress.job_to_run_alone():
            return None if running else progress.begin(name)
    turn_is_taken = any(each.takes_turns for each in running)
    ready = [
        (progress, name)
        for progress in sorted(started, key=lambda each: len(each.running))
        if not (turn_is_taken and progress.takes_turns) and (name := progress.next_job())
    ]
    # A game that nobody is working on comes first, then a new game, and then helping with another.
    # Games that wait for their turn would pile up, so there is a limit to taking up new ones.
    has_space = len(started) <= 2 * len(running) + 1
    all_are_served = all(progress.running for progress, _ in ready)
    if has_space and all_are_served and (entry := next(waiting, None)):
        started.append(_Progress(entry, plan))
        return _choose(started, waiting, plan)
    return next((progress.begin(name) for progress, name in ready), None)


class _Progress:
    """How far one game has got."""

    def __init__(self, entry: Entry, plan: Plan) -> None:
        self.entry = entry
        self.running: set[str] = set()
        self._has_run_short = False
        self._plan = plan
        self._given_up = False
        self._shortages: dict[str, int] = {}  # how many each unfinished job has met
        self._game = entry.game

    @property
    def is_complete(self) -> bool:
        return not self.running and len(self.entry.outcomes) == len(self._plan.checks)

    @property
    def takes_turns(self) -> bool:
        """Whether its jobs must not run beside those of any game that takes turns."""
        if self._has_run_short or not isinstance(self._game, Game):
            return self._has_run_short
        return not self._game.keeps_apart or isinstance(self._game.confinement, NoSandbox)

    def job_to_run_alone(self) -> str | None:
        """A job that wants the machine to itself, whether or not it has begun."""
        alone = (name for name, met in self._shortages.items() if met >= ATTEMPTS_BESIDE_OTHERS)
        return next(alone, None)

    def next_job(self) -> str | None:
        """The first job that is ready to run. Checks that need no play are settled on the way."""
        outcomes = self.entry.outcomes
        if not isinstance(self._game, Game):
            return None if self.running or outcomes else PREPARE
        for check in self._plan.checks:
            if check.name in outcomes or check.name in self.running:
                continue
            if runner.awaited(check) & self._plan.weights.keys() <= outcomes.keys():
                if not (outcome := runner.foregone(check, outcomes, self._plan.settings)):
                    return check.name
                outcomes[check.name] = outcome
        return None

    def begin(self, name: str) -> Job:
        self.running.add(name)
        pause = PAUSES[self._shortages.get(name, 0)]
        finish = partial(self._finish, name)
        if not isinstance(self._game, Game):
            return Job(partial(_prepare, self._game, pause), finish, self.entry.name)
        settings = self._plan.settings
        known = runner.workarounds(CHECKS[name], self.entry.outcomes)
        call = partial(_run_check, name, self._game, settings, known, pause)
        limit = None if name in BUILT_IN else TIMEOUTS_FOR_A_LOADED_CHECK * settings.timeout
        return Job(call, finish, self.entry.name, limit)

    def _finish(self, name: str, result: Game | Outcome | MachineError | Mistake) -> None:
        self.running.remove(name)
        met = self._shortages.pop(name, 0) + 1
        if self._given_up:
            return
        if isinstance(result, Shortage) and met < len(PAUSES):
            self._shortages[name], self._has_run_short = met, True
        elif isinstance(result, Game):
            self._game = result
        elif isinstance(result, Outcome):
            self.entry.outcomes[name] = result
        elif isinstance(result, Mistake) and name != PREPARE:
            self.entry.outcomes[name] = _error(result)
        else:  # No verdict on this game can be trusted, so it gets no score.
            self._given_up = True
            self._shortages.clear()
            self.entry.outcomes.update(dict.fromkeys(self._plan.weights, _error(result)))


def _error(cause: MachineError | Mistake) -> Outcome:
    if isinstance(cause, MachineError):
        return Outcome("error", f"Not graded, through no fault of the game: {cause}.")
    message = f"The check went wrong, through no fault of the game: {cause.message}"
    return Outcome("error", message, Failure(message, output=cause.traceback))


# ---- These run in the workers. ----


def _prepare(build: Callable[[], Game], pause: float) -> Game:
    time.sleep(pause)
    return build()


def _run_check(
    name: str, game: Game, settings: Settings, known: Workarounds, pause: float
) -> Outcome:
    if pause:  # Even a sleep of no time would give the CPU away.
        time.sleep(pause)
    play = partial(runner.run_check, CHECKS[name], game, settings, known)
    if isinstance(game.confinement, Sandbox):
        if game.deals_by_pid:  # In a used sandbox, its pids would depend on the checks before.
            destroy_spare()
        return play()
    with adopting_orphans():
        outcome = play()
    if outcome.status != "pass" or outcome.noted:
        machine.require_space_to_play()
    return outcome
