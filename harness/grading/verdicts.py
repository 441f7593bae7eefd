"""Settling a game's results once all its checks have run."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace

from harness.checks.registry import CHECKS, Check
from harness.driver.game import Settings
from harness.grading.results import Grade, Outcome, Result
from harness.spec.failure import Failure
from harness.spec.rules import RULES_OF_PLAY, Rule
from harness.spec.text import printable

# A game that does not build or start has earned nothing, whichever checks were left out.
NEVER_EXCUSED = {Rule.BUILD, Rule.START}


def grade(
    name: str,
    outcomes: Mapping[str, Outcome],
    weights: Mapping[str, float],
    settings: Settings,
    command: Sequence[str],
) -> Grade:
    """Results for the checks in `weights`. `command` repeats the run, given `--checks`."""
    run = list(weights)
    verdicts = {each: _with_noted_faults(CHECKS[each], outcomes, run, settings) for each in run}
    results = []
    for check, weight in weights.items():
        verdict = verdicts[check]
        if verdict.blocked_by:
            verdict = _settle_skip(verdict, verdicts, settings)
        excused = verdict.blocked_by in settings.waived - NEVER_EXCUSED
        result = _result(CHECKS[check], verdict, weight, command)
        results.append(replace(result, weight=0, excused=True) if excused else result)
    return Grade(printable(name).replace("\n", "\\n"), results)


def counts_elsewhere(rule: str, settings: Settings) -> bool:
    """Whether a fault against this rule may ever fail a check other than its own.

    Courses differ on whether players may share a square, so that never costs a second mark.
    """
    return rule not in settings.waived and rule != Rule.SHARING


def _with_noted_faults(
    check: Check, outcomes: Mapping[str, Outcome], run: list[str], settings: Settings
) -> Outcome:
    """The check's outcome, unless it found no fault itself and some check has seen one for it."""
    outcome = outcomes[check.name]
    if outcome.status != "pass" and not outcome.blocked_by:
        return outcome
    for seen_by in sorted(run, key=lambda name: name != check.name):  # itself first
        is_own_play = seen_by == check.name
        for rule, fault in _faults(seen_by, outcomes[seen_by]).items():
            has_no_check = rule not in run and counts_elsewhere(rule, settings)
            if (
                rule == check.name
                or (check.name == Rule.RANDOM_WALK and _fails_the_walk(rule, seen_by, run))
                or (is_own_play and has_no_check and (fault.always_counts or check.every_rule))
            ):
                failed = replace(outcome, status="fail", message=fault.message, failure=fault)
                return replace(failed, blocked_by="", seen_during="" if is_own_play else seen_by)
    return outcome


def _faults(check: str, outcome: Outcome) -> dict[str, Failure]:
    """All that a check has seen, by the rules that they break."""
    faults = {str(rule): fault for rule, fault in outcome.noted.items()}
    if outcome.status == "fail" and outcome.failure and not outcome.failure.doubtful:
        faults[outcome.failure.rule or check] = outcome.failure
    return faults


def _fails_the_walk(rule: str, seen_by: str, run: list[str]) -> bool:
    """The random walk covers every rule of play. So that chance does not decide its verdict, it
    also fails for a fault that it happened to miss and another check found."""
    return rule in RULES_OF_PLAY and rule in run and CHECKS[seen_by].group == "core"


def _settle_skip(skip: Outcome, verdicts: Mapping[str, Outcome], settings: Settings) -> Outcome:
    """Name the fault that is in the way. If no check in the run is about it, this one fails."""
    owner = skip.blocked_by
    assert skip.failure, "a check is blocked only by a fault"
    if owner not in verdicts and owner not in settings.waived:
        return Outcome("fail", skip.failure.message, skip.failure, seconds=skip.seconds)
    if owner in settings.waived:
        message = f"Cannot be judged past a fault that --skip {owner} leaves out:"
        return replace(skip, message=f"{message} {skip.failure.message}", failure=None)
    message = f"Cannot be judged until {owner} passes: {skip.failure.message}"
    if verdicts[owner].status == "fail":  # the same words for all that it blocks
        message = f"Cannot be judged until {owner} passes: {verdicts[owner].message}"
    return replace(skip, message=message, failure=None)


def _result(check: Check, verdict: Outcome, weight: float, command: Sequence[str]) -> Result:
    message, failure, seen_during = verdict.message, verdict.failure, verdict.seen_during
    if seen_during:
        message += f" (Seen during {seen_during}.)"
    result = Result(
        check.name,
        check.group,
        check.title,
        verdict.status,
        printable(message),
        weight,
        round(verdict.seconds, 3),
        seen_during=seen_during,
        blocked_by=str(verdict.blocked_by),
    )
    if not failure:
        return result
    repeat = [*command, "--checks", ",".join(filter(None, [check.name, seen_during]))]
    if failure.replayable:
        repeat += ["--replay", str(failure.script)]
    hint = failure.hint or CHECKS.get(failure.rule or seen_during, check).hint
    return replace(
        result,
        boards=printable(failure.boards),
        keys=printable(failure.script.brief() if failure.script.steps else ""),
        output=printable(failure.output),
        hint="" if verdict.status == "error" else printable(hint),
        repeat=printable(shlex.join(repeat)),
    )
