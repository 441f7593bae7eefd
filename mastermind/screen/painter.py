"""Draws a game at any size, and remembers what lies where for the mouse."""

import re
from collections.abc import Sequence

from goldchase.terminal import keys, text
from goldchase.terminal.screen import Terminal
from goldchase.words import counted
from mastermind.pages.page import Span
from mastermind.screen.app import App
from mastermind.screen.layout import MOST_REPLY_PEGS, WIDEST, Columns, Heights, in_view
from mastermind.screen.mode import Button, Spot, Swatch, key_label
from mastermind.screen.pen import Pen

Target = str | Spot | Swatch
"""What a click can land on. A string is a key."""

_SMALLEST = (4, 16)
_SENTENCE_GAP = re.compile(r"(?<=[.!]) (?=[A-Z])")


class Painter:
    def __init__(self, terminal: Terminal, app: App) -> None:
        self._terminal = terminal
        self._app = app
        self._pen = Pen(terminal)
        self._glyphs = self._pen.glyphs
        self._targets: list[tuple[int, range, Target]] = []
        self._rows = self._places = range(0)
        self._following = True

    def follow(self) -> None:
        """Bring the row that is in play back into view."""
        self._following = True

    def scroll(self, key: str) -> bool:
        """Look back or ahead through the rows. Returns whether there were more to see."""
        size = len(self._rows) if key in (keys.PAGE_UP, keys.PAGE_DOWN) else 1
        step = -size if key in (keys.PAGE_UP, keys.WHEEL_UP) else size
        step = min(max(step, -self._rows.start), self._board.kind.limit - self._rows.stop)
        self._rows = range(self._rows.start + step, self._rows.stop + step)
        self._following = False
        return step != 0

    def target(self, y: int, x: int) -> Target | None:
        """What lies at this row and column of the screen."""
        for row, columns, target in reversed(self._targets):
            if row == y and x in columns:
                return target
        return None

    def draw(self) -> None:
        terminal = self._terminal
        board = self._board = self._app.board()
        self._targets.clear()
        if terminal.rows < _SMALLEST[0] or terminal.cols < _SMALLEST[1]:
            for y, line in enumerate(text.wrap("Too small to play in", terminal.cols)):
                terminal.put(y, 0, line)
            return
        self._width = min(terminal.cols, WIDEST)
        notes = self._notes()
        urgent = notes[0] if self._app.mode.tone == "bad" else notes[-1]
        buttons = _in_lines(self._app.buttons(), self._width)
        heights = Heights.fit(terminal.rows, board, len(urgent), len(notes[0]), len(buttons))
        note = next((lines for lines in notes if len(lines) <= heights.note), notes[-1])
        shown = (heights.board + heights.pitch - 1) // heights.pitch
        top, row = self._rows.start, None
        if self._following:  # Empty rows must not push the played ones out of view.
            top, row = min(top, len(board.turns) + bool(board.entry) - shown), board.row
        self._rows = in_view(top, shown, board.kind.limit, row)
        self._columns = Columns.fit(terminal.cols, board, self._rows.stop)
        length = board.kind.rules.length
        place = min(board.cursor, length - 1)
        self._places = in_view(self._places.start, self._columns.pegs, length, place)

        y = 0
        for height, part in (
            (heights.title, self._title),
            (heights.margin, None),
            (heights.secret, self._secret),
            (heights.rules, self._top_rule),
            (heights.board, lambda y: self._guesses(y, heights.pitch)),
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

    def _notes(self) -> list[list[str]]:
        """The lines of the note, and then of it with fewer and fewer sentences."""
        sentences = _SENTENCE_GAP.split(self._app.mode.note)
        counts = range(len(sentences), 0, -1)
        return [text.wrap(" ".join(sentences[:count]), self._width) for count in counts]

    def _centre(self, y: int, words: str, style: int = 0) -> None:
        self._terminal.put(y, max(self._terminal.cols - len(words), 0) // 2, words, style)

    def _title(self, y: int) -> None:
        kind = self._board.kind
        choices = [kind.short_name] if kind.source == "random" else [str(kind), kind.short_name]
        self._pen.bar(y, "Mastermind", *choices, right=self._board.tally)

    def _peg(self, y: int, x: int, letter: str, wide: bool, cursor: bool = False) -> None:
        """A peg, a hole for "", or a covered peg for "?". A colour that is crossed out is faint."""
        face, sides = letter or self._glyphs.hole, "[]" if cursor else "  "
        if letter in ("", "?"):
            style = self._pen.style("bold" if cursor or letter else "plain")
        elif letter in self._board.crossed:
            style, sides = self._pen.style("faint"), sides.replace(" ", "-")
        else:
            style = self._pen.peg(letter)
        self._terminal.paint(y, x, face.join(sides) if wide else face, style)

    def _secret(self, y: int) -> None:
        code = self._board.revealed
        for place in self._places:
            x = self._columns.peg(place - self._places.start)
            self._peg(y, x, code[place] if code else "?", self._columns.wide)

    def _rule(self, y: int, labels: Sequence[str]) -> None:
        self._centre(y, self._glyphs.rule * self._columns.width, self._pen.style("faint"))
        if label := ", ".join(filter(None, labels)):
            self._centre(y, f" {label} ")

    def _top_rule(self, y: int) -> None:
        self._rule(y, [f"{self._rows.start:,} above" if self._rows.start else ""])

    def _bottom_rule(self, y: int) -> None:
        places, length = self._places, self._board.kind.rules.length
        below = self._board.kind.limit - self._rows.stop
        pegs = f"pegs {places.start + 1:,}-{places.stop:,} of {length:,}"
        self._rule(y, [pegs if len(places) < length else "", f"{below:,} below" if below else ""])

    def _guesses(self, top: int, pitch: int) -> None:
        terminal, board, columns = self._terminal, self._board, self._columns
        for row in self._rows:
            y = top + (row - self._rows.start) * pitch
            active = row == board.row and not board.over
            suspect = row in board.suspects
            mark = self._glyphs.pointer if active else " "
            style = terminal.style(
                "red" if suspect else None if active or row < len(board.turns) else "grey",
                bold=active or suspect,
            )
            label = f"{mark}{row + 1:>{columns.digits}}{'!' if suspect else ''}"
            terminal.put(y, columns.left, label, style)
            self._targets.append((y, range(terminal.cols), Spot(row, None)))
            self._pegs(y, row, editing=active and board.palette)
            self._reply(y, row, active)

    def _pegs(self, y: int, row: int, editing: bool) -> None:
        board, columns = self._board, self._columns
        pegs: Sequence[str] = ()
        if row <= len(board.turns):
            pegs = board.turns[row].guess if row < len(board.turns) else board.entry
        for place in self._places:
            x = columns.peg(place - self._places.start)
            cursor = editing and place == board.cursor
            self._peg(y, x, pegs[place] if pegs else "", columns.wide, cursor)
            if cursor and not columns.wide:
                self._terminal.paint(y, x + 1, "<")
            elif editing and place in board.held:
                self._terminal.paint(y, x + columns.pitch - 1, "*")
            self._targets.append((y, range(x, x + columns.pitch), Spot(row, place)))

    def _reply(self, y: int, row: int, active: bool) -> None:
        terminal, board, columns = self._terminal, self._board, self._columns
        x, bold = columns.reply, terminal.style(bold=True)
        if active and board.typed is not None and (board.typed or row == len(board.turns)):
            terminal.put(y, x, f"{board.typed}_"[-(terminal.cols - x) :], bold)
        elif row < len(board.turns):
            turn = board.turns[row]
            if columns.reply_pegs:
                pegs = self._glyphs.reply(turn.black, turn.white, len(turn.guess))
                x = self._pen.spans(y, x - 1, [pegs]) + 1
            terminal.put(y, x, turn.reply)
            if columns.counts and board.counts and not turn.won:
                left = f"{board.counts[row + 1]:,} left".rjust(columns.counts)
                terminal.put(y, columns.end - columns.counts, left, self._pen.style("faint"))
        elif active and board.palette and all(board.entry[at] for at in self._places):
            end = terminal.put(
                y, x, "Enter", terminal.style(reverse=board.cursor > self._places[-1])
            )
            self._targets.append((y, range(x, end), keys.ENTER))

    def _palette(self, y: int) -> None:
        letters = self._board.kind.rules.letters
        wide = 4 * len(letters) <= self._width
        pitch = 4 if wide else 2 if 2 * len(letters) <= self._width else 1
        x = (self._terminal.cols - pitch * len(letters) + 1) // 2
        for letter in letters:
            self._peg(y, x, letter, wide)
            self._targets.append((y, range(x, x + pitch), Swatch(letter)))
            x += pitch

    def _status(self, y: int) -> None:
        board = self._board
        count = ""
        if board.counts and not board.over:
            count = f"{counted(board.counts[-1], 'code')} possible"
        black, white = self._glyphs.reply(1, 0), self._glyphs.reply(0, 1)
        if board.kind.rules.length > MOST_REPLY_PEGS:
            black, white = Span("b"), Span("w")
        legend = [Span(count and f"{count}   "), black, Span(" right place  ")]
        legend += [white, Span(" right colour, wrong place")]
        if (width := sum(len(span.text) for span in legend)) <= self._width:
            self._pen.spans(y, (self._terminal.cols - width) // 2, legend)
        else:
            self._centre(y, count)

    def _note(self, top: int, lines: Sequence[str]) -> None:
        for y, line in enumerate(lines, top):
            self._centre(y, line, self._pen.style(self._app.mode.tone))

    def _buttons(self, top: int, lines: Sequence[Sequence[Button]]) -> None:
        terminal = self._terminal
        for y, line in enumerate(lines, top):
            x = (terminal.cols - _span(line)) // 2
            for button in line:
                end = terminal.put(y, x, key_label(button.key), self._pen.style("key"))
                end = terminal.put(y, end + 1, button.meaning)
                self._targets.append((y, range(x, end), button.key))
                x = end + 2


def _span(buttons: Sequence[Button]) -> int:
    return sum(len(key_label(button.key)) + len(button.meaning) + 3 for button in buttons) - 2


def _in_lines(buttons: Sequence[Button], width: int) -> list[list[Button]]:
    """Filled from the end, so that a screen with room for one line has help and quit on it."""
    lines: list[list[Button]] = [[]]
    for button in reversed(buttons):
        if _span([button, *lines[0]]) > width:
            lines.insert(0, [])
        lines[0].insert(0, button)
    return lines
