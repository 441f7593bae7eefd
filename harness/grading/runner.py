"""Running one check on one game."""

import time
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import fields
from functools import cache, partial

from harness.checks.registry import CHECKS, Check, prerequisites
from harness.driver.game import Game, Settings
from harness.grading.results import Outcome
from harness.grading.verdicts import counts_elsewhere
from harness.play.referee.workarounds import Workarounds
from harness.play.table import Table
from harness.spec.failure import Blocked, Failure, Skip, is_slow
from harness.spec.rules import Rule

SCOUTS = [Rule.START, Rule.JOIN, Rule.MOVE]
"""These run first, in this order. Each hands on the ways that it finds to work around a fault."""


@cache
def awaited(check: Check) -> set[str]:
    """The checks that must finish before this one, if they are in the run."""
    scouts = SCOUTS[: SCOUTS.index(Rule(check.name))] if check.name in SCOUTS else SCOUTS
    if check.name == Rule.BUILD:
        return set()
    return {*prerequisites(check), *scouts, *filter(None, [check.covered_by])}


def foregone(check: Check, outcomes: Mapping[str, Outcome], settings: Settings) -> Outcome | None:
    """The check's outcome, if those of the awaited checks decide it with no play."""
    for need in filter(outcomes.__contains__, prerequisites(check)):
        failure = outcomes[need].failure
        if outcomes[need].status == "fail" and failure and failure.fatal:
            return Outcome("skip", blocked_by=need, failure=failure)
    cover = outcomes.get(check.covered_by or "")
    if cover and cover.status == "pass" and cover.played_in_full and not settings.show:
        return Outcome("pass")
    return None


def workarounds(check: Check, outcomes: Mapping[str, Outcome]) -> Workarounds:
    """What the last scout before this check has handed on."""
    scouts = [outcomes[name] for name in SCOUTS if name in outcomes and name in awaited(check)]
    return next((each.workarounds for each in scouts[::-1] if each.workarounds), Workarounds())


def run_check(
    check: Check, game: Game, settings: Settings, known: Workarounds | None = None
) -> Outcome:
    if game.build_failure and check.name != Rule.BUILD:
        return Outcome("skip", blocked_by=Rule.BUILD, failure=game.build_failure)

    def judges(rule: Rule) -> bool:
        """Whether a fault against another check's rule fails this one too."""
        return check.every_rule and counts_elsewhere(rule, settings)

    began = time.monotonic()
    with Table(game, settings, check.name, judges, strict=check.group == "strict") as table:
        referee = table.referee
        referee.workarounds = deepcopy(known or Workarounds())
        referee.always_watches_locks = check.group == "core" and not check.every_rule
        outcome = _play(check, table)
        outcome.noted = dict(referee.noted)
        outcome.frames, referee.film = referee.film.frames if referee.film else [], None
        if outcome.status == "fail" and outcome.failure and _is_needed(check):
            outcome.failure.fatal = not _can_be_worked_around(check, table, outcome.failure)
    outcome.workarounds = referee.workarounds if check.name in SCOUTS else None
    outcome.seconds = time.monotonic() - began
    return outcome


def _play(check: Check, table: Table) -> Outcome:
    try:
        table.require(partial(_call, check, table))
    except Skip as skip:
        rule = skip.cause.rule if skip.cause else None
        return Outcome("skip", str(skip), skip.cause, blocked_by=rule or "")
    except AssertionError as error:
        failure = table.referee.annotate(_as_failure(error, check))
        return Outcome("fail", failure.message, failure)
    return Outcome("pass", str(table.remark), played_in_full=not table.referee.obstacle)


def _call(check: Check, table: Table) -> None:
    if check.play(table) is False:
        raise Failure(check.title)


def _as_failure(error: AssertionError, check: Check) -> Failure:
    """A class that a loaded file defines cannot be sent to another process, so it is copied."""
    if not isinstance(error, Failure):
        return Failure(str(error) or check.title)
    if type(error).__module__.startswith("harness."):
        return error
    return Failure(**{field.name: getattr(error, field.name) for field in fields(Failure)})


def _is_needed(check: Check) -> bool:
    return any(check.name in other.needs for other in CHECKS.values())


def _can_be_worked_around(check: Check, table: Table, failure: Failure) -> bool:
    """Whether the check can be played to its end if its own faults are let pass."""
    if is_slow(failure) and check.name != Rule.START:
        return False
    table.referee.lenient = True
    with suppress(AssertionError, Blocked, Skip):
        table.require(partial(_call, check, table))
        return True
    return False
