"""What the games' commands have in common: how they read options, and how they report errors."""

import argparse
import errno
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from goldchase import __version__
from goldchase.errors import Refused
from goldchase.terminal import signals
from goldchase.terminal.text import harmless

# The commands speak only English, and argparse takes over a millisecond to look for translations.
argparse._ = str  # type: ignore[attr-defined]


class Parser(argparse.ArgumentParser):
    """Has examples in its help, `--version`, and errors of one line."""

    def __init__(self, prog: str, description: str, epilog: str = "", **inherited: Any) -> None:
        super().__init__(prog, None, description, epilog, formatter_class=_formatter, **inherited)
        self.add_argument("--version", action="version", version=f"{prog.split()[0]} {__version__}")

    def error(self, message: str) -> NoReturn:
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


def complain(prog: str, message: object) -> None:
    """Print an error as one harmless line."""
    print(f"{prog}: {harmless(str(message))}", file=sys.stderr)


def run(prog: str, command: Callable[[], int]) -> int:
    """Run `command` and return its exit status. Any error becomes one line, and status 1."""
    try:
        if sys.stdout:
            sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
        status = command()
        if sys.stdout:
            sys.stdout.flush()
        return status
    except signals.Quit:
        return 0
    except KeyboardInterrupt:
        return 130
    except Refused as refusal:
        complain(prog, refusal)
    except ImportError as error:
        complain(prog, f"cannot load {error.name or 'a module'}; install again")
    except OSError as error:
        with suppress(OSError, AttributeError):  # Or Python tries the write again as it exits.
            sys.stdout.close()
        if not isinstance(error, BrokenPipeError):
            complain(prog, _explain(error))
    except Exception as error:  # Most likely from a Map of the user's own.
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        complain(prog, f"{error!r} at {frame.filename}, line {frame.lineno}")
    return 1


def _explain(error: OSError) -> str:
    if error.errno == errno.EMFILE:
        return "too many files are open; close some, or allow more with ulimit -n"
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else f"cannot go on: {cause}"
