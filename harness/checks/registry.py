"""What a check is, and the list of all of them."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from graphlib import TopologicalSorter

from harness.play.table import Table
from harness.spec.failure import Refusal

Play = Callable[[Table], None]
BUILD = "build"


@dataclass(frozen=True)
class Check:
    name: str
    group: str
    title: str
    hint: str
    needs: tuple[str, ...]
    every_rule: bool
    play: Play


CHECKS: dict[str, Check] = {}


def check(
    group: str = "core", *, needs: Iterable[str] = ("start",), every_rule: bool = False
) -> Callable[[Play], Play]:
    """Make a function into a check, named after it with hyphens for underscores.

    The first paragraph of its docstring states the rule, and the rest hints at the usual cause of a
    failure. It is skipped if a check that it `needs` failed beyond recovery. With `every_rule`, it
    also fails on faults that belong to other checks.
    """

    def register(play: Play) -> Play:
        name = play.__name__.strip("_").replace("_", "-")
        title, _, hint = (inspect.getdoc(play) or name).partition("\n\n")
        title, hint = " ".join(title.split()), " ".join(hint.split())
        if name in CHECKS or name in {group, *groups()}:
            raise Refusal(f"there is already a check or group named {name}; rename the function")
        if unknown := set(needs) - set(CHECKS):
            raise Refusal(f"{name} needs {min(unknown)}, which is no check defined before it")
        CHECKS[name] = Check(name, group, title, hint, tuple(needs), every_rule, play)
        return play

    return register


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


def prerequisites(check: Check) -> list[str]:
    """What the check needs, directly or through others, with the most basic first."""
    needed: dict[str, set[str]] = {}
    order = list(
        TopologicalSorter({name: each.needs for name, each in CHECKS.items()}).static_order()
    )
    for name in order:
        needs = CHECKS[name].needs
        needed[name] = set(needs).union(*(needed[need] for need in needs))
    return [name for name in order if name in needed[check.name]]
