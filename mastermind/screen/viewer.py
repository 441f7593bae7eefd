"""Shows a page, scrolls it, and lets one of its lines be chosen."""

from goldchase.terminal import keys
from goldchase.terminal.screen import Terminal
from mastermind.pages.page import Line, Page
from mastermind.screen.layout import WIDEST, in_view
from mastermind.screen.pen import Pen


class Viewer:
    def __init__(self, terminal: Terminal, page: Page) -> None:
        self.page = page
        self._terminal = terminal
        self._pen = Pen(terminal)
        self._top = 0
        self._chosen = 0
        """The option that Enter would take, if the page has options."""
        self._lay_out()

    def _lay_out(self) -> None:
        rows, cols = self._terminal.rows, self._terminal.cols
        self._width = max(min(cols - 2, WIDEST), 1)
        self._lines = self.page.lines(self._width, self._pen.glyphs)
        self._options = list(dict.fromkeys(line.key for line in self._lines if line.key))
        spare = rows - 1 - len(self._lines)
        self._first_row = 2 if spare >= 2 else 1 if rows >= 8 and spare else 0
        """Above it are the title, and a margin if there is room."""
        self._height = max(rows - 1 - self._first_row, 1)
        key = self._options[self._chosen] if self._options else None
        chosen = [index for index, line in enumerate(self._lines) if line.key == key]
        self._pointer = min(chosen, default=None)
        top = in_view(self._top, self._height, len(self._lines), max(chosen, default=None)).start
        self._shown = in_view(top, self._height, len(self._lines), self._pointer)
        self._top = self._shown.start

    def draw(self) -> None:
        self._lay_out()
        terminal, pen = self._terminal, self._pen
        if self._first_row:
            pen.bar(0, "Mastermind", self.page.title)
        left = (terminal.cols - self._width) // 2
        for y, index in enumerate(self._shown, self._first_row):
            if index == self._pointer:
                terminal.put(y, left - 1, pen.glyphs.pointer, pen.style("bold"))
            pen.spans(y, left, self._lines[index].spans)
        pen.bar(terminal.rows - 1, "", *self._foot())

    def _foot(self) -> tuple[str, ...]:
        """What to say at the foot of the page, the longest wording first."""
        if self._options:
            return (
                "Press a key, click, or use Up, Down and Enter. Esc goes back.",
                "Up/Down, Enter; Esc goes back",
                "Up/Down, Enter",
            )
        if len(self._lines) <= self._height:
            return "Any key goes back", "Any key: back"
        below = len(self._lines) - self._shown.stop
        more = f"{below} more" if below else "The end"
        return f"{more}. Up and Down scroll; other keys go back.", f"{more}; Up/Down", "Up/Down"

    def take(self, event: keys.Event) -> str | None:
        """The key that `event` amounts to; None if it only moved about the page."""
        self._lay_out()
        steps: dict[object, int] = {
            keys.UP: -1,
            keys.WHEEL_UP: -1,
            keys.DOWN: 1,
            keys.WHEEL_DOWN: 1,
        }
        steps |= {keys.PAGE_UP: -self._height, keys.PAGE_DOWN: self._height}
        steps |= {keys.HOME: -len(self._lines), keys.END: len(self._lines)}
        if event in steps and self._options:
            self._chosen = min(max(self._chosen + steps[event], 0), len(self._options) - 1)
            if self._chosen == 0:  # The first option brings its heading into view.
                self._top = 0
        elif event in steps:
            self._top += steps[event]
        elif event == keys.ENTER and self._options:
            return self._options[self._chosen]
        elif isinstance(event, keys.Click):
            return self._line_at(event.row).key or keys.ESCAPE
        else:
            return event if isinstance(event, str) else keys.ESCAPE
        return None

    def _line_at(self, row: int) -> Line:
        index = self._top + row - self._first_row
        return self._lines[index] if index in self._shown else Line()
