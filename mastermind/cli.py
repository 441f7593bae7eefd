"""The `mastermind` command."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING

from goldchase import command
from goldchase.errors import Refused
from mastermind import daily, plain
from mastermind.options import PROGRAM, Options, parse
from mastermind.rules import TOO_MANY_CODES

if TYPE_CHECKING:
    from mastermind.store.contents import Contents

SCREEN_LIMIT = 1_000_000
"""The longest code on the full screen, which keeps a list with a place for each peg."""


def _use_screen(options: Options) -> bool:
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
        command.complain(PROGRAM, store.problem)
    return store.contents


def _print_stats() -> None:
    from mastermind.pages import stats
    from mastermind.pages.page import Glyphs

    page = stats.page(_read_store().all_statistics())
    print(*page.lines(79, Glyphs.of(_unicode(), coloured=False)), sep="\n")


def _print_daily_result() -> None:
    """Line mode stores nothing, so it cannot hold a player to one daily game. It only reports."""
    game = _read_store().last_daily
    if not game or game.day != date.today():
        raise Refused("play the daily game on the full screen; by lines, --daily prints its result")
    print(*daily.result_to_paste(game, _unicode()), sep="\n")


def _play_on_screen(options: Options) -> None:
    if options.kind.rules.length > SCREEN_LIMIT:
        raise Refused(f"the screen takes at most {SCREEN_LIMIT:,} pegs; play with --plain")
    from mastermind.screen import loop
    from mastermind.screen.app import App
    from mastermind.store import Store

    store = Store(None) if options.code_is_known else Store.of_user()
    app = App(options.kind, store, options.code, options.seed)
    loop.play(app)
    with suppress(OSError):  # The terminal may have been closed.
        if app.finished_daily:
            print(*daily.result_to_paste(app.finished_daily, _unicode()), sep="\n", flush=True)
        if store.problem:
            command.complain(PROGRAM, store.problem)


def _play_by_lines(options: Options) -> None:
    sys.stdin = sys.stdin or io.StringIO()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="ascii", errors="replace")
    if options.kind.source == "player":
        from mastermind import plain_solve

        plain_solve.solve(options.kind, options.code)
    else:
        plain.play(options.kind, options.code, options.seed)


def _run(options: Options) -> int:
    if options.kind.source == "player" and not options.kind.rules.solvable:
        raise Refused(TOO_MANY_CODES)
    if options.stats:
        _print_stats()
    elif _use_screen(options):
        _play_on_screen(options)
    elif options.kind.source == "daily":
        _print_daily_result()
    else:
        try:
            _play_by_lines(options)
        except EOFError:
            raise Refused("the input ended in mid-game; send enough to finish the game") from None
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy's threads would only idle.
    gc.set_threshold(50_000)  # Loading makes no garbage, and looking for some delays the start.
    return command.run(PROGRAM, lambda: _run(parse(sys.argv[1:] if argv is None else argv)))
