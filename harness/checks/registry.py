"""What a check is, and the list of all of them."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from graphlib import TopologicalSorter
from typing import overload

from harness.play.table import Table
from harness.spec.failure import Refusal
from harness.spec.rules import Rule

Play = Callable[[Table], object]
BUILD = Rule.BUILD.value


@dataclass(frozen=True)
class Check:
    name: str
    group: str
    title: str
    hint: str
    needs: tuple[str, ...]
    every_rule: bool
    covered_by: Rule | None
    play: Play


CHECKS: dict[str, Check] = {}


@overload
def check(group: Play, /) -> Play: ...
@overload
def check(
    group: str = ...,
    *,
    needs: Iterable[str | Play] = ...,
    every_rule: bool = ...,
    covered_by: Rule | None = ...,
) -> Callable[[Play], Play]: ...
def check(
    group: str | Play = "core",
    *,
    needs: Iterable[str | Play] = (Rule.START,),
    every_rule: bool = False,
    covered_by: Rule | None = None,
) -> Play | Callable[[Play], Play]:
    """Make a function into a check, named after it with hyphens for underscores.

    The first paragraph of its docstring states the rule, and the rest hints at the usual cause of a
    failure. The options are:

    needs       It is skipped if one of these has failed in a way that cannot be worked around.
    every_rule  It also fails on faults that belong to other checks.
    covered_by  That check plays all that this one would. If that passes with no scene cut short,
                this one is not played, and fails only for a fault that was seen elsewhere.
    """
    if callable(group):  # a bare @check
        return check()(group)
    listed = [needs] if isinstance(needs, str) or callable(needs) else needs
    needed = tuple(_name(need) if callable(need) else str(need) for need in listed)

    def register(play: Play) -> Play:
        name = _name(play)
        title, _, hint = (inspect.getdoc(play) or name).partition("\n\n")
        title, hint = " ".join(title.split()), " ".join(hint.split())
        if name in CHECKS or name in {"all", group, *groups()}:
            raise Refusal(f"there is already a check or group named {name}; rename the function")
        if unknown := set(needed) - set(CHECKS):
            raise Refusal(f"{name} needs {min(unknown)}, which is no check defined before it")
        # Calling one of these runs none of its body, so it would pass whatever the game did.
        if inspect.iscoroutinefunction(play) or inspect.isgeneratorfunction(play):
            raise Refusal(f"{name} must be a plain function, with no async and no yield")
        CHECKS[name] = Check(name, str(group), title, hint, needed, every_rule, covered_by, play)
        return play

    return register


def _name(play: Play) -> str:
    return play.__name__.strip("_").replace("_", "-")


def groups() -> list[str]:
    return list(dict.fromkeys(check.group for check in CHECKS.values()))


def select(names: Sequence[str]) -> list[Check]:
    """The checks with these names or in these groups, in the order in which they are defined."""
    known = ["all", *groups(), *CHECKS]
    for name in names:
        if name not in known:
            guess = "".join(f"did you mean {near}? " for near in get_close_matches(name, known, 1))
            raise Refusal(f"no check or group is named {name!r}; {guess}--list shows them all")
    return [check for check in CHECKS.values() if {"all", check.name, check.group} & set(names)]


@cache
def prerequisites(check: Check) -> list[str]:
    """What the check needs, directly or through others, with the most basic first."""
    graph = TopologicalSorter[str]()
    for need in map(CHECKS.__getitem__, check.needs):
        graph.add(need.name, *prerequisites(need))
        for name in prerequisites(need):
            graph.add(name, *CHECKS[name].needs)
    return list(graph.static_order())
