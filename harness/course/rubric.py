"""rubric.toml: what is graded, what it is worth, and what students may see."""

import json
import re
import shlex
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from harness import options
from harness.checks.registry import BUILD, CHECKS, select
from harness.course.gradebook import GradebookOptions
from harness.driver.game import Settings
from harness.grading.plan import BUILT_IN, PLAY_MAP, Plan
from harness.grading.results import Grade
from harness.spec import mapfile
from harness.spec.failure import Refusal

NAME = "rubric.toml"
MOST_BYTES = 1 << 20
# The rubric's name for each limit, and the harness's.
LIMITS = {"timeout": "timeout", "memory": "megabytes", "steps": "steps"}
POINTS = (0, 10**6)


@dataclass(frozen=True)
class Rubric:
    path: Path | None  # None if there is no file, and the defaults apply
    title: str
    plan: Plan
    hidden: frozenset[str]
    own_checks: list[Path]
    map: Path | None
    has_full_paths: bool  # it names files in a way that holds on this machine only
    gradebook: GradebookOptions

    def weigh(self, grade: Grade) -> Grade:
        """A stored grade with today's marks, since a change to those alone needs no new run."""
        weights = self.plan.weights
        results = [replace(r, weight=0 if r.excused else weights[r.name]) for r in grade.results]
        return replace(grade, results=results)

    def command(self, *words: str) -> str:
        """How a student runs the harness under the same conditions."""
        settings, usual = self.plan.settings, Settings()
        start = [options.PROGRAM, "--source", ".", "--seed", str(settings.seed)]
        for name, field in LIMITS.items():
            if getattr(settings, field) != getattr(usual, field):
                start += [f"--{name}", str(getattr(settings, field))]
        if waived := [name for name in CHECKS if name in settings.waived and name in BUILT_IN]:
            start += ["--skip", ",".join(waived)]
        return shlex.join([*start, *words])

    def students_can_run(self, check: str) -> bool:
        return check in BUILT_IN and check not in self.hidden and check != PLAY_MAP


def read(path: Path | None) -> Rubric:
    try:
        return _build(path, _Table(_parse(path) if path else {}))
    except Refusal as error:
        raise Refusal(f"{path}: {error}") from None


def _parse(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise Refusal(f"it is over {MOST_BYTES >> 20} MB, too big for a rubric")
        if not data:
            raise Refusal("it is empty; remove it, and `goldchase-course init` writes a new one")
        lines = data.decode(json.detect_encoding(data)).splitlines()
        return tomllib.loads("\n".join(lines))
    except OSError as error:
        raise Refusal(f"{error.strerror}; `goldchase-course init DIR` writes a rubric") from None
    except UnicodeError:
        raise Refusal("save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"this is not valid TOML: {error}{_advice(str(error), lines)}") from None


def _advice(error: str, lines: list[str]) -> str:
    """The usual causes of invalid TOML are a pasted snippet and a word processor."""
    place = re.search(r"at line (\d+)", error)
    if "twice" in error or "overwrite" in error:
        return "; a heading or a setting may appear only once"
    if place and "\N{NO-BREAK SPACE}" in "".join(lines[int(place[1]) - 1 :][:1]):
        return "; that line has a no-break space, so type it again"
    return '; text goes in "straight quotes"'


def _build(path: Path | None, top: "_Table") -> Rubric:
    folder = path.parent if path else Path()
    title = top.text("title") or "Gold Chase"
    checks, skip, hidden = top.names("checks", ["core"]), top.names("skip"), top.names("hidden")
    load, map_name = top.names("load"), top.text("map")
    own_checks = [folder / name for name in load]
    map_path = folder / map_name if map_name else None
    has_full_paths = any(Path(name).is_absolute() for name in [*load, map_name])
    limits, worth, book = top.table("limits"), top.table("marks"), top.table("gradebook")
    numbers = {field: limits.option(name) for name, field in LIMITS.items()}
    seed = top.option("seed")
    weights = {name: worth.number(name, float, *POINTS) for name in worth.keys()}  # noqa: SIM118
    gradebook = GradebookOptions(
        book.text("column"),
        book.text("id_column"),
        book.number("points", float, 0.01, POINTS[1]),
        book.flag("replace"),
    )
    for table in (top, limits, book):
        table.refuse_the_rest()
    if not checks and not own_checks:
        raise Refusal('checks names nothing; the usual is ["core"]')

    settings = Settings(
        seed=seed, **numbers, layout=mapfile.read(str(map_path)) if map_path else None
    )
    plan = _plan(checks, skip, weights, own_checks, settings)
    return Rubric(
        path, title, plan, _hidden(hidden, plan), own_checks, map_path, has_full_paths, gradebook
    )


def _plan(
    checks: list[str],
    skip: list[str],
    weights: Mapping[str, float],
    own_checks: list[Path],
    settings: Settings,
) -> Plan:
    loaded = Plan.choose(load=[str(path) for path in own_checks])
    own = [name for name in loaded.weights if name not in BUILT_IN]
    widest_first = sorted(weights.items(), key=lambda item: (item[0] != "all", item[0] in CHECKS))
    plan = Plan.choose(
        checks=[BUILD, *checks, *own], skip=skip, weights=widest_first, settings=settings
    )
    if not any(plan.weights.values()):
        raise Refusal("no check is worth any marks")
    return plan


def _hidden(names: list[str], plan: Plan) -> frozenset[str]:
    if BUILD in names:
        raise Refusal("build cannot be hidden, since students need the compiler's messages")
    for name in names:
        if not any(check.name in plan.weights for check in select([name])):
            raise Refusal(f"{name} is hidden but not graded; add it to checks, or take it out")
    return frozenset(check.name for check in select(names) if check.name in plan.weights) - {BUILD}


class _Table:
    """A TOML table whose values are checked as they are taken. What is left over is a mistake."""

    def __init__(self, values: dict[str, Any], name: str = "") -> None:
        self._values, self._where = values, f" under [{name}]" if name else ""
        self._known: list[str] = []

    def keys(self) -> list[str]:
        return list(self._values)

    def _take(self, key: str, kinds: tuple[type, ...], default: Any, wanted: str) -> Any:
        self._known.append(key)
        if key in self._values and type(self._values[key]) not in kinds:
            misplaced = "; other settings go above the first [heading]" * ("marks" in self._where)
            raise Refusal(f"{key}{self._where} must be {wanted}{misplaced}")
        return self._values.get(key, default)

    def text(self, key: str) -> str:
        return str(self._take(key, (str,), "", 'text in "quotes"')).strip()

    def flag(self, key: str) -> bool:
        return bool(self._take(key, (bool,), False, "true or false"))

    def table(self, key: str) -> "_Table":
        return _Table(self._take(key, (dict,), {}, f"a heading, as in [{key}]"), key)

    def names(self, key: str, default: list[str] | None = None) -> list[str]:
        wanted = 'a list, as in ["one", "two"]'
        value = self._take(key, (list, str), default or [], wanted)
        names = [value] if isinstance(value, str) else value
        if not all(isinstance(name, str) for name in names):
            raise Refusal(f"{key} must be {wanted}")
        return [name.strip() for name in names]

    def number(self, key: str, kind: type, least: float, most: float) -> Any:
        wanted = f"a {'whole ' * (kind is int)}number"
        value = self._take(key, (kind, int), None, f"{wanted}, without quotes")
        if value is not None and not least <= value <= most:
            raise Refusal(f"{key}{self._where} must be {wanted} from {least} to {most}")
        return value if value is None else kind(value)

    def option(self, key: str) -> Any:
        """A number that the harness has an option for."""
        option = options.NUMBERS[key]
        value = self.number(key, option.kind, option.least, option.most)
        return option.default if value is None else value

    def refuse_the_rest(self) -> None:
        for key in self._values.keys() - self._known:
            near = get_close_matches(key.lower(), self._known, 1)
            advice = f"did you mean {near[0]}?" if near else f"there are {', '.join(self._known)}"
            raise Refusal(f"there is no setting {key}{self._where}; {advice}")
