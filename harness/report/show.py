"""--show: a check's play, step by step. It has been recorded, so watching changes no verdict."""

import curses
import locale
import math
import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress

from harness.grading.results import Outcome
from harness.play.film import NEW_GAME, Frame
from harness.spec import picture
from harness.spec.board import ANY_GOLD, PLAYERS
from harness.spec.text import printable

STEPS_A_SECOND = 4
LONGEST_SECONDS = 30  # A long check plays faster, so as to take no more than this.
MOST_DRAWS_A_SECOND = 30
LAST_FRAME_SECONDS = 2
TEXT_ROWS = 4  # for the caption and notices
PRINTED_ROWS, PRINTED_COLS = 26, 80
KEYS = "Space pause  h l step  +- speed  g G first, last  n next  q quit"
CTRL_C, ESCAPE = 3, 27


class Reel:
    """One check's frames, and the board at any one of them."""

    def __init__(self, name: str, outcome: Outcome) -> None:
        self.name, self.frames = name, outcome.frames
        self.verdict = f"{outcome.status.upper()} {outcome.message}".strip()
        self.index, self.board, self.focus = -1, bytearray(), 0
        # A check may play many games. If it failed, the last is the one to watch.
        games = [index for index, frame in enumerate(self.frames) if frame.caption == NEW_GAME]
        self.seek(games[-1] if games and outcome.status == "fail" else 0)

    @property
    def frame(self) -> Frame:
        return self.frames[self.index]

    @property
    def at_end(self) -> bool:
        return self.index == len(self.frames) - 1

    def seek(self, index: int) -> None:
        """Frames hold only changes, so going back means playing again from the first."""
        index = max(0, min(index, len(self.frames) - 1))
        if index < self.index:
            self.index = -1
        while self.index < index:
            size = self.frame.size if self.index >= 0 else None
            self.index += 1
            if self.frame.size != size:
                self.board = bytearray(self.frame.size[0] * self.frame.size[1])
            for square, value in self.frame.changes.items():
                self.board[square] = value
                if value & PLAYERS:
                    self.focus = square

    def heading(self) -> str:
        return f"{self.name}, step {self.index + 1} of {len(self.frames)}"

    def text(self) -> list[str]:
        lines = [self.frame.caption, *self.frame.notices, *[self.verdict] * self.at_end]
        return [" ".join(printable(line).split()) for line in lines]

    def view(self, height: int, width: int) -> Iterator[range]:
        """The squares of each row, for as much of the board as fits round the last move."""
        rows, cols = self.frame.size
        row, col = divmod(self.focus, cols)
        shown = picture.window(col, width, cols)
        for each in picture.window(row, height, rows):
            yield range(each * cols + shown.start, each * cols + shown.stop)


def play(outcomes: Mapping[str, Outcome]) -> None:
    """Play each check on the terminal. Where there is none, print every step."""
    reels = [Reel(name, outcome) for name, outcome in outcomes.items() if outcome.frames]
    if reels and sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(curses.error):  # This terminal cannot move its cursor.
            with suppress(locale.Error):
                locale.setlocale(locale.LC_CTYPE, "")
            curses.setupterm()
            if curses.tigetstr("cup"):
                curses.wrapper(_play_all, reels)
                return
    for reel in reels:
        for index in range(reel.index, len(reel.frames)):
            reel.seek(index)
            rows = reel.view(PRINTED_ROWS, PRINTED_COLS)
            board = ["".join(picture.symbol(reel.board[square]) for square in row) for row in rows]
            print(reel.heading(), *reel.text(), *board, "", sep="\n")


def _play_all(screen: curses.window, reels: list[Reel]) -> None:
    curses.raw()  # Ctrl-C then ends only the show, and the report still follows.
    with suppress(curses.error):
        curses.curs_set(0)
    with suppress(curses.error):
        curses.use_default_colors()
        curses.init_pair(1, curses.COLOR_YELLOW, -1)
    for reel in reels:
        if not _play(screen, reel):
            return


def _play(screen: curses.window, reel: Reel) -> bool:
    """Returns whether to go on to the next check."""
    speed = max(STEPS_A_SECOND, (len(reel.frames) - reel.index) / LONGEST_SECONDS)
    paused = False
    steps = {curses.KEY_LEFT: -1, ord("h"): -1, curses.KEY_RIGHT: 1, ord("l"): 1}
    steps |= {ord("g"): -len(reel.frames), ord("G"): len(reel.frames)}
    while True:
        _draw(screen, reel, paused)
        stride = math.ceil(speed / MOST_DRAWS_A_SECOND)
        seconds = LAST_FRAME_SECONDS if reel.at_end else stride / speed
        screen.timeout(-1 if paused else round(seconds * 1000))
        key = screen.getch()
        if key in (ord("q"), ord("Q"), CTRL_C, ESCAPE) or (key == curses.ERR and paused):
            return False
        if key == ord("n") or (key == curses.ERR and reel.at_end):
            return True
        if key == curses.ERR:
            reel.seek(reel.index + stride)
        elif key in steps:
            paused = True
            reel.seek(reel.index + steps[key])
        elif key == ord(" "):
            paused = not paused
        elif key in (ord("+"), ord("="), ord("-")):
            speed = max(0.5, speed / 2) if key == ord("-") else speed * 2


def _draw(screen: curses.window, reel: Reel, paused: bool) -> None:
    height, width = screen.getmaxyx()

    def put(row: int, col: int, text: str, style: int = curses.A_NORMAL) -> None:
        with suppress(curses.error):  # It does not fit.
            screen.addnstr(row, col, text, width - col, style)

    screen.erase()
    put(0, 0, reel.heading() + " (paused)" * paused, curses.A_BOLD)
    row = 0
    for row, squares in enumerate(reel.view(max(height - TEXT_ROWS - 3, 1), width), 1):
        for col, square in enumerate(squares):
            put(row, col, picture.symbol(reel.board[square]), _style(reel.board[square]))
    lines = [part for line in reel.text() for part in textwrap.wrap(line, width)]
    for index, line in enumerate(lines[-max(height - row - 3, 1) :], row + 2):
        put(index, 0, line)
    put(height - 1, 0, KEYS, curses.A_DIM)
    screen.refresh()


def _style(value: int) -> int:
    if value & PLAYERS:
        return curses.A_REVERSE | curses.A_BOLD
    return curses.color_pair(1) | curses.A_BOLD if value & ANY_GOLD else curses.A_DIM
