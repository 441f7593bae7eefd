"""How the games' commands read their arguments."""

import argparse
import sys
from collections.abc import Callable

from goldchase import __version__
from goldchase.command import complain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# The commands speak only English, and argparse takes over a millisecond to look for translations.
argparse._ = str  # type: ignore[attr-defined]


class Parser(argparse.ArgumentParser):
    """Has examples in its help, `--version`, and errors of one line."""

    def __init__(self, prog: str, description: str, epilog: str = "", **inherited: "Any") -> None:
        super().__init__(prog, None, description, epilog, formatter_class=_formatter, **inherited)
        self.add_argument("--version", action="version", version=f"{prog.split()[0]} {__version__}")

    def error(self, message: str) -> "NoReturn":
        complain(self.prog, f"{message}; see {self.prog} --help")
        sys.exit(2)


def _formatter(prog: str) -> argparse.HelpFormatter:
    return argparse.RawDescriptionHelpFormatter(prog, width=79)  # Finding the width is slow.


def whole_number(low: int, high: int | None = None) -> Callable[[str], int]:
    """An argument type: a whole number from `low` up, and at most `high` if that is given."""

    def convert(text: str) -> int:
        try:
            if low <= int(text) and (high is None or int(text) <= high):
                return int(text)
        except ValueError:
            pass
        upper = "up" if high is None else f"to {high}"
        raise argparse.ArgumentTypeError(f"give a whole number from {low} {upper}")

    return convert


def seed(text: str) -> int:
    """An argument type: any whole number, as 64 bits."""
    return int(text) % 2**64
