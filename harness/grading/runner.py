"""Running one check, and settling a game's results once all have run."""

import shlex
import time
from collections.abc import Mapping, Sequence
from typing import Any

from harness.checks.registry import CHECKS, Check, prerequisites
from harness.driver.game import Game, Settings
from harness.grading.results import Grade, Outcome, Result
from harness.play.table import Table
from harness.spec.failure import Blocked, Failure, Hang, Skip
from harness.spec.rules import Rule
from harness.spec.text import printable

DEALS = 4


def awaited(check: Check) -> set[str]:
    """The checks whose outcomes `foregone` looks at, if they are in the run."""
    return set(prerequisites(check))


def foregone(check: Check, outcomes: Mapping[str, Outcome]) -> Outcome | None:
    """The check's outcome, if those of the awaited checks decide it with no play."""
    for name in prerequisites(check):
        outcome = outcomes.get(name)
        if outcome and outcome.status == "fail" and outcome.failure and outcome.failure.fatal:
            return Outcome("skip", f"Cannot be judged until {name} passes.")
    return None


def run_check(check: Check, game: Game, settings: Settings) -> Outcome:
    def judges(name: str) -> bool:
        return check.every_rule and name not in settings.waived and name != Rule.SHARING

    began = time.monotonic()
    with Table(game, settings, check.name, judges, strict=check.group == "strict") as table:
        outcome = _play(check, table)
    outcome.noted, outcome.seconds = table.referee.noted, time.monotonic() - began
    return outcome


def _play(check: Check, table: Table) -> Outcome:
    for _ in range(DEALS):
        try:
            check.play(table)
        except Blocked as blocked:
            outcome = Outcome("skip", str(blocked), blocked.cause)
            if isinstance(blocked.cause, Hang):
                break
            if not blocked.cause and not table.game.keeps_apart:
                time.sleep(1)  # most games deal by the second on the clock
        except Skip as skip:
            return Outcome("skip", str(skip))
        except AssertionError as error:
            failure = error if isinstance(error, Failure) else Failure(str(error) or check.title)
            table.referee.annotate(failure)
            if failure.fatal and not isinstance(failure, Hang) and _is_needed(check):
                failure.fatal = not _passes(check, table)
            return Outcome("fail", failure.message, failure)
        else:
            return Outcome("pass", table.remark)
    return outcome


def _is_needed(check: Check) -> bool:
    return any(check.name in other.needs for other in CHECKS.values())


def _passes(check: Check, table: Table) -> bool:
    """Whether another deal goes well. A fault that shows on few must not cost the later checks."""
    noted = dict(table.referee.noted)
    try:
        check.play(table)
    except (AssertionError, Blocked):
        return False
    finally:
        table.referee.noted = noted
    return True


def grade(
    name: str,
    outcomes: Mapping[str, Outcome],
    weights: Mapping[str, float],
    settings: Settings,
    command: Sequence[str],
) -> Grade:
    """Results for the checks in `weights`. `command` repeats the run, given `--checks`.

    A fault is never lost: seen during another check, it still fails its own; and if its own is not
    in the run, it fails the check that it stood in the way of.
    """
    sightings: dict[str, tuple[str, Failure]] = {
        owner: (witness, failure)
        for witness in reversed(list(weights))
        for owner, failure in outcomes[witness].noted.items()
    }
    # Keys that go astray on open floor do so at edges and on gold too.
    wrong_move = outcomes[Rule.MOVE].failure if Rule.MOVE in weights else None
    keys_are_broken = wrong_move and wrong_move.astray
    results = []
    for check in map(CHECKS.__getitem__, weights):
        outcome = outcomes[check.name]
        status, message, failure = outcome.status, outcome.message, outcome.failure
        repeat = [*command, "--checks", check.name]
        if check.name in sightings and (status == "pass" or (status == "skip" and failure)):
            witness, failure = sightings[check.name]
            status, message = "fail", f"{failure.message} (Seen during {witness}.)"
            repeat[-1] += f",{witness}"
        elif status == "skip" and failure:
            if failure.rule in weights or failure.rule in settings.waived:
                message, failure = f"Cannot be judged until {failure.rule} passes.", None
            else:
                status, message = "fail", failure.message
        astray = keys_are_broken and failure and failure.astray
        if astray and check.name != Rule.MOVE and not check.every_rule:
            status, message, failure = "skip", "Cannot be judged until move passes.", None
        evidence: dict[str, Any] = {}
        if failure:
            if failure.replayable:
                repeat += ["--replay", str(failure.script)]
            evidence = {
                "boards": failure.boards,
                "keys": failure.script.brief() if failure.script.steps else "",
                "output": failure.output,
                "hint": failure.hint or CHECKS.get(failure.rule or check.name, check).hint,
                "repeat": shlex.join(repeat),
            }
        evidence = {field: printable(text) for field, text in evidence.items()}
        weight, seconds = weights[check.name], round(outcome.seconds, 3)
        heading = check.name, check.group, check.title
        results.append(Result(*heading, status, printable(message), weight, seconds, **evidence))
    return Grade(printable(name).replace("\n", "\\n"), results)
