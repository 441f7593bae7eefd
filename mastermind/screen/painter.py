"""Draws a game at any size, and remembers what lies where for the mouse."""

from collections.abc import Sequence
from typing import NamedTuple

from goldchase.terminal import keys, text
from goldchase.terminal.screen import Terminal
from goldchase.words import counted
from mastermind.screen.game import Button, Game, Spot
from mastermind.screen.layout import MOST_REPLY_PEGS, Columns, Heights, in_view

_PEG_COLOURS = {
    "A": "red",
    "B": "green",
    "C": "yellow",
    "D": "blue",
    "E": "magenta",
    "F": "cyan",
    "G": "orange",
    "H": "white",
    "I": "purple",
    "J": "brown",
}
_TONES = {"plain": None, "good": "green", "bad": "red"}
_WIDEST = 78
_SMALLEST = (4, 16)


class Glyphs(NamedTuple):
    black: str
    white: str
    hole: str
    rule: str
    pointer: str


def glyphs(terminal: Terminal) -> Glyphs:
    return Glyphs(*("●○·─►" if terminal.unicode else "Xo.->"))


class Painter:
    def __init__(self, terminal: Terminal, game: Game) -> None:
        self._terminal = terminal
        self._game = game
        self._glyphs = glyphs(terminal)
        self._targets: list[tuple[int, range, str | Spot]] = []
        self._rows = self._places = range(0)
        self._following = True

    def follow(self) -> None:
        """Bring the row that is in play back into view."""
        self._following = True

    def scroll(self, key: str) -> bool:
        """Look back or ahead through the rows. Returns whether there were more to see."""
        size = len(self._rows) if key in (keys.PAGE_UP, keys.PAGE_DOWN) else 1
        step = -size if key in (keys.PAGE_UP, keys.WHEEL_UP) else size
        step = min(max(step, -self._rows.start), self._game.limit - self._rows.stop)
        self._rows = range(self._rows.start + step, self._rows.stop + step)
        self._following = False
        return step != 0

    def target(self, click: keys.Click) -> str | Spot | None:
        """The key or the spot that was clicked."""
        for row, columns, target in reversed(self._targets):
            if row == click.row and click.col in columns:
                return target._replace(right=click.right) if isinstance(target, Spot) else target
        return None

    def draw(self) -> None:
        terminal, game = self._terminal, self._game
        self._targets.clear()
        if terminal.rows < _SMALLEST[0] or terminal.cols < _SMALLEST[1]:
            for y, line in enumerate(text.wrap("Too small to play in", terminal.cols)):
                terminal.put(y, 0, line)
            return
        self._width = min(terminal.cols, _WIDEST)
        note = text.wrap(game.note, self._width)
        buttons = _in_lines(game.buttons, self._width)
        heights = Heights.fit(terminal.rows, game.limit, len(note), len(buttons), game.has_palette)
        shown = (heights.board + heights.pitch - 1) // heights.pitch
        row = game.row if self._following else None
        self._rows = in_view(self._rows.start, shown, game.limit, row)
        self._columns = Columns.fit(terminal.cols, game, self._rows.stop)
        length = game.rules.length
        place = min(game.cursor, length - 1)
        self._places = in_view(self._places.start, self._columns.pegs, length, place)

        y = 0
        for height, part in (
            (heights.title, self._title),
            (heights.margin, None),
            (heights.secret, self._secret),
            (heights.rules, self._top_rule),
            (heights.board, lambda y: self._board(y, heights.pitch)),
            (heights.rules, self._bottom_rule),
            (heights.palette, self._palette),
            (heights.status, self._status),
            (heights.margin, None),
            (heights.note, lambda y: self._note(y, note[: heights.note])),
            (heights.buttons, lambda y: self._buttons(y, buttons[-heights.buttons :])),
        ):
            if height and part:
                part(y)
            y += height

    def _centre(self, y: int, words: str, style: int = 0) -> None:
        self._terminal.put(y, max(self._terminal.cols - len(words), 0) // 2, words, style)

    def _title(self, y: int) -> None:
        terminal, tally = self._terminal, self._game.tally
        bar = terminal.style(reverse=True)
        terminal.put(y, 0, " " * terminal.cols, bar)
        x = terminal.put(y, 1, "Mastermind  ", bar | terminal.style(bold=True))
        rules = str(self._game.rules)
        if x + len(rules) + len(tally) + 2 <= terminal.cols:
            terminal.put(y, x, rules, bar)
        if tally:
            terminal.put(y, max(terminal.cols - len(tally) - 2, 0), f" {tally}", bar)

    def _peg(self, y: int, x: int, letter: str, wide: bool, cursor: bool = False) -> None:
        """A peg, a hole for "", or a covered peg for "?"."""
        terminal = self._terminal
        if colour := _PEG_COLOURS.get(letter):
            style = terminal.badge(colour)
        else:
            style = terminal.style(bold=cursor or bool(letter))
        face = letter or self._glyphs.hole
        terminal.paint(y, x, (f"[{face}]" if cursor else f" {face} ") if wide else face, style)

    def _secret(self, y: int) -> None:
        code = self._game.revealed
        for place in self._places:
            x = self._columns.peg(place - self._places.start)
            self._peg(y, x, code[place] if code else "?", self._columns.wide)

    def _rule(self, y: int, labels: Sequence[str]) -> None:
        self._centre(y, self._glyphs.rule * self._columns.width, self._terminal.style("grey"))
        if label := ", ".join(filter(None, labels)):
            self._centre(y, f" {label} ")

    def _top_rule(self, y: int) -> None:
        self._rule(y, [f"{self._rows.start:,} above" if self._rows.start else ""])

    def _bottom_rule(self, y: int) -> None:
        places, length = self._places, self._game.rules.length
        below = self._game.limit - self._rows.stop
        pegs = f"pegs {places.start + 1:,}-{places.stop:,} of {length:,}"
        self._rule(y, [pegs * (len(places) < length), f"{below:,} below" if below else ""])

    def _board(self, top: int, pitch: int) -> None:
        terminal, game, columns = self._terminal, self._game, self._columns
        for row in self._rows:
            y = top + (row - self._rows.start) * pitch
            active = row == game.row and not game.over
            suspect = row in game.suspects
            mark = self._glyphs.pointer if active else " "
            style = terminal.style(
                "red" if suspect else None if active or row < len(game.turns) else "grey",
                bold=active or suspect,
            )
            label = f"{mark}{row + 1:>{columns.digits}}{'!' if suspect else ''}"
            terminal.put(y, columns.left, label, style)
            self._targets.append((y, range(terminal.cols), Spot(row, None)))
            self._pegs(y, row, editing=active and game.has_palette)
            self._reply(y, row, active)

    def _pegs(self, y: int, row: int, editing: bool) -> None:
        game, columns = self._game, self._columns
        pegs: Sequence[str] = ()
        if row <= len(game.turns):
            pegs = game.turns[row].guess if row < len(game.turns) else game.entry
        for place in self._places:
            x = columns.peg(place - self._places.start)
            cursor = editing and place == game.cursor
            self._peg(y, x, pegs[place] if pegs else "", columns.wide, cursor)
            if cursor and not columns.wide:
                self._terminal.paint(y, x + 1, "<")
            elif editing and place in game.held:
                self._terminal.paint(y, x + columns.pitch - 1, "*")
            self._targets.append((y, range(x, x + columns.pitch), Spot(row, place)))

    def _reply(self, y: int, row: int, active: bool) -> None:
        terminal, game, columns = self._terminal, self._game, self._columns
        x, bold = columns.reply, terminal.style(bold=True)
        if active and game.typed is not None and (game.typed or row == len(game.turns)):
            terminal.put(y, x, f"{game.typed}_"[-(terminal.cols - x) :], bold)
        elif row < len(game.turns):
            turn = game.turns[row]
            if columns.reply_pegs:
                x = terminal.put(y, x, self._glyphs.black * turn.black, bold)
                x = terminal.put(y, x, self._glyphs.white * turn.white)
                holes = game.rules.length - turn.black - turn.white
                x = terminal.put(y, x, self._glyphs.hole * holes, terminal.style("grey")) + 2
            terminal.put(y, x, turn.reply)
            if columns.counts and game.counts and not turn.won:
                left = f"{game.counts[row]:,} left".rjust(columns.counts)
                terminal.put(y, columns.end - columns.counts, left, terminal.style("grey"))
        elif active and game.has_palette and all(game.entry[at] for at in self._places):
            end = terminal.put(
                y, x, "Enter", terminal.style(reverse=game.cursor > self._places[-1])
            )
            self._targets.append((y, range(x, end), keys.ENTER))

    def _palette(self, y: int) -> None:
        letters = self._game.rules.letters
        wide = 4 * len(letters) <= self._width
        pitch = 4 if wide else 2 if 2 * len(letters) <= self._width else 1
        x = (self._terminal.cols - pitch * len(letters) + 1) // 2
        for letter in letters:
            self._peg(y, x, letter, wide)
            self._targets.append((y, range(x, x + pitch), letter))
            x += pitch

    def _status(self, y: int) -> None:
        game, marks = self._game, self._glyphs
        count = "Too many codes to count"
        if game.rules.solvable:
            count = (
                f"{counted(game.counts[-1] if game.counts else game.rules.size, 'code')} possible"
            )
        black, white = ("b", "w") if game.rules.length > MOST_REPLY_PEGS else marks[:2]
        legend = f"{count}    {black} right place   {white} right colour, wrong place"
        self._centre(y, legend if len(legend) <= self._width else count)

    def _note(self, top: int, lines: Sequence[str]) -> None:
        tone = self._game.tone
        for y, line in enumerate(lines, top):
            self._centre(y, line, self._terminal.style(_TONES[tone], bold=tone != "plain"))

    def _buttons(self, top: int, lines: Sequence[Sequence[Button]]) -> None:
        terminal = self._terminal
        for y, line in enumerate(lines, top):
            x = (terminal.cols - _span(line)) // 2
            for button in line:
                end = terminal.put(y, x, button.name, terminal.style("cyan", bold=True))
                end = terminal.put(y, end + 1, button.meaning)
                self._targets.append((y, range(x, end), button.key))
                x = end + 2


def _span(buttons: Sequence[Button]) -> int:
    return sum(len(button.name) + len(button.meaning) + 3 for button in buttons) - 2


def _in_lines(buttons: Sequence[Button], width: int) -> list[list[Button]]:
    """Filled from the end, so that a screen with room for one line has help and quit on it."""
    lines: list[list[Button]] = [[]]
    for button in reversed(buttons):
        if _span([button, *lines[0]]) > width:
            lines.insert(0, [])
        lines[0].insert(0, button)
    return lines
