"""The command line."""

import argparse
import math
import os
from collections.abc import Callable, Sequence
from importlib.metadata import PackageNotFoundError, version
from typing import NoReturn

from harness.driver.game import Settings
from harness.report.files import FORMATS
from harness.spec.failure import Refusal
from harness.spec.script import Script

PROGRAM = "goldchase-harness"
ABOUT = """\
Test a Gold Chase through its TestMap: the bundled game, any command, or folders
of C++ sources. This runs the code that you give it. It is not a sandbox."""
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


class _Parser(argparse.ArgumentParser):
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


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog=PROGRAM,
        usage="%(prog)s [MAP] [--command CMD | --source DIR...] [options]",
        description=ABOUT,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("map", nargs="?", metavar="MAP", help="a map file to play through as well")
    add("--version", action="version", version=f"%(prog)s {_version()}")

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

    add = parser.add_argument_group("how").add_argument
    for option, metavar, kind, default, about in [
        ("--seed", "N", _number(int, -(2**63), 2**64), Settings.seed, "decides all chance"),
        ("--steps", "N", _number(int, 0, 10**6), Settings.steps, "keys in the random walk"),
        ("--jobs", "N", _number(int, 1, 256), _cores(), "checks to run at a time"),
        ("--timeout", "SECONDS", _number(float, 0.01, 3600), Settings.timeout, "for each answer"),
        (
            "--memory",
            "MB",
            _number(int, 0, 10**6),
            Settings.megabytes,
            "a player's limit; 0 for none",
        ),
    ]:
        add(
            option,
            metavar=metavar,
            type=kind,
            default=default,
            help=f"{about} (default: {default})",
        )
    add("--replay", metavar="KEYS", type=_script, help="play these in place of the random walk")

    add = parser.add_argument_group("report files").add_argument
    for name, (about, _) in FORMATS.items():
        add(f"--{name}", metavar="FILE", help=about)

    options = parser.parse_args(argv)
    if options.join_command is not None and options.command is None:
        parser.error("--join-command goes with --command")
    return options


def _version() -> str:
    try:
        return version("goldchase")
    except PackageNotFoundError:
        return "(not installed)"


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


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
    return words
