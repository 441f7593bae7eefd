"""The `mastermind` command."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from goldchase import arguments, command
from goldchase.errors import Refused
from mastermind import daily, plain
from mastermind.game import Kind, Source
from mastermind.rules import TOO_MANY_CODES, Rules

if TYPE_CHECKING:
    from mastermind.store.contents import Contents

SCREEN_LIMIT = 1_000_000
"""The longest code in the curses mode, which holds a whole row before any of it is typed."""

_PROG = "mastermind"
_ABOUT = """\
Break a secret code of coloured pegs. After each guess you get a black peg
for each letter in the right place, and a white peg for each other letter that
is in the code elsewhere."""
_EXAMPLES = """\
examples:
  mastermind                                the classic game; ? shows the keys
  mastermind --daily                        today's code, the same for everyone
  mastermind 5 12 --colours 8               a harder one
  mastermind --solve                        the computer breaks your code
  mastermind --solve --code FACE            watch it break this one
  echo ABCD FACE | mastermind --code FACE   play by lines
"""


def _parser() -> arguments.Parser:
    parser, positive = arguments.Parser(_PROG, _ABOUT, _EXAMPLES), arguments.whole_number(1)
    add = parser.add_argument
    add("length", metavar="LENGTH", nargs="?", type=positive, default=4, help="pegs (default 4)")
    add(
        "guesses",
        metavar="GUESSES",
        nargs="?",
        type=positive,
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
    add("--hard", action="store_true", help="every guess must fit the replies so far")
    job = parser.add_mutually_exclusive_group().add_argument
    job("--daily", action="store_true", help="play today's code, or see your result again")
    job("--solve", action="store_true", help="the computer breaks --code, or a code that you score")
    job("--stats", action="store_true", help="print your wins, streaks and histograms")
    return parser


def _parse(argv: Sequence[str] | None) -> tuple[Kind, argparse.Namespace]:
    parser = _parser()
    options = parser.parse_intermixed_args(argv)
    try:
        rules = Rules(options.length, options.colours, not options.no_repeats)
    except ValueError as error:
        parser.error(str(error))
    source: Source = "daily" if options.daily else "player" if options.solve else "random"
    kind = Kind(rules, options.guesses, options.hard, source)
    options.fixed = options.code is not None or options.seed is not None
    if options.daily and (options.fixed or kind._replace(hard=False) != daily.KIND):
        parser.error("--daily is the same game for everyone, so it takes no size, --code or --seed")
    if options.code is not None:
        try:
            options.code = rules.as_code(options.code)
        except ValueError as error:
            parser.error(f"--code does not fit: {error}")
    return kind, options


def _use_screen(options: argparse.Namespace) -> bool:
    if options.plain or not (options.curses or (os.isatty(0) and os.isatty(1))):
        return False
    from goldchase.terminal.screen import unfit

    reason = unfit()
    if reason and options.curses:
        raise Refused(f"{reason}; or play with --plain")
    return not reason


def _unicode() -> bool:
    return bool(sys.stdout) and sys.stdout.encoding.lower() in ("utf-8", "utf8")


def _read_store() -> "Contents":
    from mastermind.store import Store

    store = Store.of_user()
    store.close()
    if store.failure:
        raise Refused(store.failure)
    if store.problem:
        command.complain(_PROG, store.problem)
    return store.contents


def _print_stats() -> None:
    from mastermind.pages import stats
    from mastermind.pages.page import Glyphs

    page = stats.page(_read_store().records())
    print(*page.lines(79, Glyphs.of(_unicode(), coloured=False)), sep="\n")


def _print_daily_result() -> None:
    """By lines nothing is stored, so a daily game could be played again and again."""
    game = _read_store().last_daily
    if not game or game.day != date.today():
        raise Refused("play the daily game on the full screen; by lines, --daily prints its result")
    print(*daily.result_to_paste(game, _unicode()), sep="\n")


def _play_on_screen(kind: Kind, options: argparse.Namespace) -> None:
    if kind.rules.length > SCREEN_LIMIT:
        raise Refused(f"the screen takes at most {SCREEN_LIMIT:,} pegs; play with --plain")
    gc.disable()  # Loading modules makes no garbage, and looking for some delays the first frame.
    from mastermind.screen import loop
    from mastermind.screen.app import App
    from mastermind.store import Store

    store = Store(None) if options.fixed else Store.of_user()
    app = App(kind, store, options.code, options.seed)
    gc.freeze()
    gc.enable()
    loop.play(app)
    with suppress(OSError):  # The terminal may have been closed.
        if app.finished_daily:
            print(*daily.result_to_paste(app.finished_daily, _unicode()), sep="\n", flush=True)
        if store.problem:
            command.complain(_PROG, store.problem)


def _play_by_lines(kind: Kind, options: argparse.Namespace) -> None:
    sys.stdin = sys.stdin or io.StringIO()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="ascii", errors="replace")
    if options.solve:
        from mastermind import plain_solve

        plain_solve.solve(kind, options.code)
        return
    length, colours, repeats = kind.rules
    game = plain.Mastermind(
        length, kind.limit, colours=colours, repeats=repeats, seed=options.seed, hard=kind.hard
    )
    if options.code:
        game.code = options.code
    plain.play(game)


def _run(argv: Sequence[str] | None) -> int:
    kind, options = _parse(argv)
    if options.solve and not kind.rules.solvable:
        raise Refused(TOO_MANY_CODES)
    if options.stats:
        _print_stats()
    elif _use_screen(options):
        _play_on_screen(kind, options)
    elif options.daily:
        _print_daily_result()
    else:
        try:
            _play_by_lines(kind, options)
        except EOFError:
            raise Refused("the input ended in mid-game; send enough to finish the game") from None
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads would only idle.
    return command.run(_PROG, lambda: _run(argv))
