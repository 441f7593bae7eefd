"""What a run is to do: which checks, for how many marks each, and with what settings."""

import runpy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from harness.checks.registry import BUILD, Check, groups, select
from harness.driver.game import Settings
from harness.grading.mistakes import TimeLimit, describe, time_limit
from harness.spec.failure import Refusal

BUILT_IN = frozenset(check.name for check in select(["all"]))
PLAY_MAP = "play-map"
SECONDS_TO_LOAD = 30


@dataclass(frozen=True)
class Plan:
    checks: Sequence[Check]
    weights: Mapping[str, float]
    settings: Settings
    loaded_files: Sequence[str] = ()

    @classmethod
    def choose(
        cls,
        checks: Sequence[str] = (),
        skip: Sequence[str] = (),
        weights: Iterable[tuple[str, float]] = (),
        load: Sequence[str] = (),
        settings: Settings = Settings(),  # noqa: B008 (it is frozen)
        *,
        default: str = "core",
        builds: bool = True,
        listing: bool = False,
    ) -> Self:
        """Each name is a check, a group or `all`. Raises Refusal for one that is not.

        With no `checks`, the plan has the `default` group and all that is loaded. The build check
        is in it if the run `builds`, and play-map if there is a map. A `listing` shows both.
        """
        for path in load:
            _load(path)
        loaded = [check.name for check in select(["all"]) if check.name not in BUILT_IN]
        if PLAY_MAP in checks and settings.layout is None:
            raise Refusal("the play-map check needs a MAP")
        chosen = _names(checks or [default, *loaded])
        if not listing:
            chosen -= {BUILD, PLAY_MAP}
            if settings.layout is not None:
                chosen.add(PLAY_MAP)
        if builds:
            chosen.add(BUILD)
        waived = _names(skip)
        if not chosen - waived:
            raise Refusal("no checks are left to run; see --list")
        ordered = sorted(select(list(chosen - waived)), key=lambda c: groups().index(c.group))
        marks = {check.name: 1.0 for check in ordered}
        for name, points in weights:
            marks |= dict.fromkeys(_names([name]) & marks.keys(), points)
        return cls(ordered, marks, replace(settings, waived=frozenset(waived)), tuple(load))


def _names(names: Sequence[str]) -> set[str]:
    return {check.name for check in select(names)}


def _load(path: str) -> None:
    try:
        with time_limit(SECONDS_TO_LOAD):
            runpy.run_path(path)
    except (Refusal, OSError, SyntaxError) as error:
        raise Refusal(f"cannot load {path}: {error}") from None
    except (Exception, SystemExit, TimeLimit) as error:
        raise Refusal(f"cannot load {path}: {describe(error)}") from None
