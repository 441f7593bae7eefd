"""The `mastermind` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from goldchase import __version__
from mastermind import plain
from mastermind.rules import TOO_MANY_CODES, Rules

SCREEN_LIMIT = 1_000_000
"""The longest code in the curses mode, which holds a whole row before any of it is typed."""

_INTERRUPTED = 130
_EXAMPLES = """\
examples:
  mastermind                                the classic game; ? shows the keys
  mastermind 5 12 --colours 8               a harder one
  mastermind --solve                        the computer breaks your code
  mastermind --solve --code FACE            watch it break this one
  echo ABCD FACE | mastermind --code FACE   play by lines
"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, _error_line(f"{message} (see mastermind --help)"))


class _Refusal(Exception):
    """The command is well formed, but cannot be carried out."""


def _error_line(message: object) -> str:
    from goldchase.terminal.text import harmless

    return f"mastermind: {harmless(str(message))}\n"


def _positive(text: str) -> int:
    try:
        if (number := int(text)) > 0:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"use a whole number above 0, not {text[:40]!r}")


def _parse(argv: Sequence[str] | None) -> tuple[Rules, argparse.Namespace]:
    parser = _Parser(
        prog="mastermind",
        description="Break a secret code of coloured pegs. After each guess you get a black peg\n"
        "for each letter in the right place, and a white peg for each other letter that\n"
        "is in the code elsewhere.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("length", metavar="LENGTH", nargs="?", type=_positive, default=4, help="pegs (default 4)")
    add(
        "guesses",
        metavar="GUESSES",
        nargs="?",
        type=_positive,
        default=10,
        help="guesses allowed (default 10)",
    )
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--plain", action="store_true", help="play by lines (the default when piped)")
    mode("--curses", action="store_true", help="play on the full screen (the default otherwise)")
    add("--code", help="the first game's code")
    add("--seed", metavar="N", type=int, help="the same seed gives the same codes")
    add("--colours", "--colors", metavar="N", type=int, default=6, help="2 to 10 (default 6)")
    add("--no-repeats", action="store_true", help="the code uses no colour twice")
    add("--solve", action="store_true", help="the computer breaks --code, or a code that you score")
    add("--version", action="version", version=f"mastermind {__version__}")
    options = parser.parse_intermixed_args(argv)
    try:
        rules = Rules(options.length, options.colours, not options.no_repeats)
    except ValueError as error:
        parser.error(str(error))
    if options.code is not None:
        try:
            options.code = rules.as_code(options.code)
        except ValueError as error:
            parser.error(f"--code does not fit: {error}")
    return rules, options


def _use_screen(options: argparse.Namespace) -> bool:
    if options.plain or not (options.curses or (os.isatty(0) and os.isatty(1))):
        return False
    from goldchase.terminal.screen import unfit

    reason = unfit()
    if reason and options.curses:
        raise _Refusal(f"{reason}; or play with --plain")
    return not reason


def _play(rules: Rules, options: argparse.Namespace) -> None:
    if options.solve and not rules.solvable:
        raise _Refusal(TOO_MANY_CODES)
    if _use_screen(options):
        if rules.length > SCREEN_LIMIT:
            raise _Refusal(f"the screen takes at most {SCREEN_LIMIT:,} pegs; play with --plain")
        from mastermind.screen import loop

        loop.play(rules, options.guesses, options.code, options.seed, solve=options.solve)
        return
    sys.stdin = sys.stdin or io.StringIO()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="ascii", errors="replace")
    if options.solve:
        from mastermind import plain_solve

        plain_solve.solve(rules, options.guesses, options.code)
        return
    game = plain.Mastermind(
        rules.length,
        options.guesses,
        colours=rules.colours,
        repeats=rules.repeats,
        seed=options.seed,
    )
    if options.code:
        game.code = options.code
    plain.play(game)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads would only idle.
    try:
        _play(*_parse(argv))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except _Refusal as error:
        sys.stderr.write(_error_line(error))
        return 1
    except ImportError as error:
        sys.stderr.write(_error_line(f"cannot load {error.name or 'a module'}; install again"))
        return 1
    except EOFError:
        sys.stderr.write(_error_line("the input ended in mid-game; send enough to finish the game"))
        return 1
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or Python tries the write again at exit.
        if not isinstance(error, BrokenPipeError):
            sys.stderr.write(_error_line(f"cannot go on reading or writing: {error.strerror}"))
        return 1
    return 0
