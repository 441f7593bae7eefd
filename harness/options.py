"""The command line."""

import argparse
import math
import os
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn

from harness.driver.game import Settings
from harness.report.files import FORMATS
from harness.spec.failure import Refusal
from harness.spec.script import Script

PROGRAM = "goldchase-harness"
ABOUT = """\
Test a Gold Chase through its TestMap: the bundled game, any command, or folders
of C++ sources. Sources are built and run in a sandbox; a command runs as you."""
EXAMPLES = """\
examples:
  goldchase-harness                        the bundled game, every check
  goldchase-harness mymap.txt              the same, and play this map to a win
  goldchase-harness --source .             build and check the C++ game here
  goldchase-harness --source class/* --csv grades.csv
  goldchase-harness --source . --checks core,live --skip sharing --weight win=5
  goldchase-harness --command './game {map}' --join-command ./game

In CMD, {map} is the map file, {player} the player's number, {index} that less
one, {seed} a seed for the deal, and {steal} the --steal option when wanted.
Exit status: 0 all is well, 1 a check failed, 2 the harness could not run."""


def _usual_jobs() -> int:
    """Half as many again as there are cores, since a check spends part of its time waiting."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return cores + cores // 2


class Number(NamedTuple):
    """An option that takes a number."""

    metavar: str
    kind: type[int] | type[float]
    least: float
    most: float
    default: float
    about: str


NUMBERS = {
    "seed": Number("N", int, -(2**63), 2**64, Settings.seed, "decides all chance"),
    "steps": Number("N", int, 0, 10**6, Settings.steps, "keys in the random walk"),
    "jobs": Number("N", int, 1, 256, min(_usual_jobs(), 256), "checks to run at a time"),
    "timeout": Number("SECONDS", float, 0.01, 3600, Settings.timeout, "for each answer"),
    "memory": Number("MB", int, 0, 10**6, Settings.megabytes, "a player's limit; 0 for none"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Refusal(f"{message}; see --help")


def _number(kind: type[int] | type[float], least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            noun = "a whole number" if kind is int else "a number"
            raise argparse.ArgumentTypeError(f"{text!r} is not {noun} from {least} to {most}")
        return value

    return parse


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _weights(text: str) -> list[tuple[str, float]]:
    pairs = [item.partition("=") for item in _names(text)]
    if not all(equals for _, equals, _ in pairs):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=POINTS")
    return [(name, _number(float, 0, 10**6)(points)) for name, _, points in pairs]


def _script(text: str) -> Script:
    try:
        return Script.parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _add_number(parser: argparse._ActionsContainer, name: str) -> None:
    option = NUMBERS[name]
    parser.add_argument(
        f"--{name}",
        metavar=option.metavar,
        type=_number(option.kind, option.least, option.most),
        default=option.default,
        help=f"{option.about} (default: {option.default})",
    )


def add_jobs_and_sandbox(parser: argparse._ActionsContainer) -> None:
    _add_number(parser, "jobs")
    about = "build and run sources unconfined; only for a throwaway container"
    parser.add_argument("--no-sandbox", action="store_true", help=about)


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser(
        prog=PROGRAM,
        usage="%(prog)s [MAP] [--command CMD | --source DIR...] [options]",
        description=ABOUT,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("map", nargs="?", metavar="MAP", help="a map file to play through as well")
    add("--version", action=ShowVersion, nargs=0, help="show the version and exit")

    games = parser.add_argument_group("which game (default: the bundled one)")
    add = games.add_mutually_exclusive_group().add_argument
    add("--command", metavar="CMD", help="a program that speaks the TestMap protocol")
    add("--source", metavar="DIR", nargs="+", action="extend", help="folders of C++ sources")
    games.add_argument("--join-command", metavar="CMD", help="what later players run instead")
    games.add_argument("--kit", action="store_true", help="print the C++ TestMap's folder and exit")

    add = parser.add_argument_group("which checks (NAME is a check, a group or all)").add_argument
    for option, about in [
        ("--checks", "run these (default: all for the bundled game, else core)"),
        ("--skip", "leave these out"),
    ]:
        add(option, metavar="NAME,...", type=_names, action="extend", default=[], help=about)
    about = "set marks (default: 1 a check)"
    add(
        "--weight",
        metavar="NAME=POINTS,...",
        type=_weights,
        action="extend",
        default=[],
        help=about,
    )
    add("--load", metavar="FILE", action="append", default=[], help="add a Python file's checks")
    add("--list", action="store_true", help="list the checks and exit")

    how = parser.add_argument_group("how")
    for name in ("seed", "steps", "timeout", "memory"):
        _add_number(how, name)
    add_jobs_and_sandbox(how)
    about = "play these in place of the random walk"
    how.add_argument("--replay", metavar="KEYS", type=_script, help=about)

    add = parser.add_argument_group("what to show").add_argument
    add("--details", action="store_true", help="with several games, show every failure in full")
    add("--show", action="store_true", help="play the named checks, or MAP, step by step")

    add = parser.add_argument_group("report files").add_argument
    for name, form in FORMATS.items():
        add(f"--{name}", metavar="FILE", help=form.about)

    options = parser.parse_args(argv)
    if conflict := _conflict(options):
        parser.error(conflict)
    return options


def _conflict(options: argparse.Namespace) -> str | None:
    several = len(set(options.source or ())) > 1
    if options.join_command is not None and options.command is None:
        return "--join-command goes with --command"
    if several and options.gradescope is not None:
        return "--gradescope holds one student's score; give one folder, or use --csv for a class"
    if several and options.show:
        return "--show plays one game; give one folder"
    if options.show and not options.checks and options.map is None:
        return "--show needs something to play: name a check with --checks, or give a MAP"
    return None


class ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *rest: object, **more: object) -> NoReturn:
        from importlib import metadata  # It is slow to import, and only this needs it.

        try:
            print(parser.prog, metadata.version("goldchase"))
        except metadata.PackageNotFoundError:
            print(parser.prog, "(not installed)")
        parser.exit()


def repeat(options: argparse.Namespace, game: Sequence[str]) -> list[str]:
    """The command that runs this game again under the same conditions, less its --checks."""
    words = [PROGRAM, *([options.map] if options.map else []), *game, "--seed", str(options.seed)]
    for option, value, default in [
        ("--steps", options.steps, Settings.steps),
        ("--timeout", options.timeout, Settings.timeout),
        ("--memory", options.memory, Settings.megabytes),
        ("--skip", ",".join(options.skip), ""),
        ("--replay", options.replay, None),
        *(("--load", path, None) for path in options.load),
    ]:
        if value != default:
            words += [option, str(value)]
    return words + ["--no-sandbox"] * options.no_sandbox
