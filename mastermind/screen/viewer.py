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
        """Among the lines that can be chosen."""
        self._lay_out()

    def _lay_out(self) -> None:
        rows, cols = self._terminal.rows, self._terminal.cols
        self._width = max(min(cols - 2, WIDEST), 1)
        self._lines = self.page.lines(self._width, self._pen.glyphs)
        self._options = [index for index, line in enumerate(self._lines) if line.key]
        spare = rows - 1 - len(self._lines)
        self._first_row = 2 if spare >= 2 else 1 if rows >= 8 and spare else 0
        """Above it are the title, and a margin if there is room."""
        self._height = max(rows - 1 - self._first_row, 1)
        chosen = self._options[self._chosen] if self._options else None
        self._shown = in_view(self._top, self._height, len(self._lines), chosen)
        self._top = self._shown.start

    def draw(self) -> None:
        self._lay_out()
        terminal, pen = self._terminal, self._pen
        if self._first_row:
            pen.bar(0, "Mastermind", self.page.title)
        left = (terminal.cols - self._width) // 2
        for y, index in enumerate(self._shown, self._first_row):
            if self._options and index == self._options[self._chosen]:
                terminal.put(y, left - 1, pen.glyphs.pointer, pen.style("bold"))
            pen.spans(y, left, self._lines[index].spans)
        pen.bar(terminal.rows - 1, "", self._foot())

    def _foot(self) -> str:
        narrow = self._terminal.cols < 60
        if self._options:
            return (
                "Esc goes back"
                if narrow
                else "Press a key, click, or use Up, Down and Enter. Esc goes back."
            )
        if len(self._lines) <= self._height:
            return "Any key: back" if narrow else "Any key goes back"
        more = (
            f"{len(self._lines) - self._shown.stop} more"
            if self._shown.stop < len(self._lines)
            else "The end"
        )
        return f"{more}; Up/Down" if narrow else f"{more}. Up and Down scroll; other keys go back."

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
            self._top *= bool(self._chosen)  # The first option brings its heading into view.
        elif event in steps:
            self._top += steps[event]
        elif event == keys.ENTER and self._options:
            return self._lines[self._options[self._chosen]].key
        elif isinstance(event, keys.Click):
            return self._line_at(event.row).key or keys.ESCAPE
        else:
            return event if isinstance(event, str) else keys.ESCAPE
        return None

    def _line_at(self, row: int) -> Line:
        index = self._top + row - self._first_row
        return self._lines[index] if index in self._shown else Line()
