"""The help page."""

from goldchase.terminal import keys, text
from goldchase.terminal.screen import Terminal
from mastermind.screen.game import Game
from mastermind.screen.painter import glyphs

_COMMON = (("PgUp, PgDn", "scroll the rows, as does the wheel"), ("q", "quit; Q does not ask"))
_KEY_WIDTH = 17


def _lines(terminal: Terminal, game: Game) -> list[tuple[str, str]]:
    """Each line as its bold start and the rest."""
    marks, width = glyphs(terminal), max(min(terminal.cols, 80) - 2, 1)
    rules = (
        f"The secret code has {game.rules}. A guess gets a black peg ({marks.black}, b) for each "
        f"colour in the right place, and a white peg ({marks.white}, w) for each further colour "
        "that is in the code elsewhere. Each peg of the code counts once, and the reply does not "
        "say which pegs it means."
    )
    lines = [("", line) for line in [*text.wrap(rules, width), ""]]
    for key, meaning in (*game.help, *_COMMON):
        if width < 2 * _KEY_WIDTH:
            lines += [(key, ""), *(("", line) for line in text.wrap(meaning, width))]
        else:
            for index, line in enumerate(text.wrap(meaning, width - _KEY_WIDTH)):
                lines.append((("" if index else key).ljust(_KEY_WIDTH), line))
    return lines


def show(terminal: Terminal, game: Game) -> None:
    """Show the page until a key that does not scroll it."""
    top = 0
    while True:
        lines, height = _lines(terminal, game), max(terminal.rows - 1, 1)
        top = max(min(top, len(lines) - height), 0)
        terminal.window.erase()
        for y, (key, rest) in enumerate(lines[top : top + height]):
            terminal.put(y, terminal.put(y, 1, key, terminal.style("cyan", bold=True)), rest)
        foot = "Up/Down scroll; other keys go back" if len(lines) > height else "Any key goes back"
        terminal.put(height, 0, f" {foot}".ljust(terminal.cols), terminal.style(reverse=True))
        terminal.flush()
        match terminal.read():
            case keys.UP | keys.WHEEL_UP:
                top -= 1
            case keys.DOWN | keys.WHEEL_DOWN:
                top += 1
            case keys.PAGE_UP:
                top -= height
            case keys.PAGE_DOWN:
                top += height
            case keys.RESIZE | keys.Release() | None:
                pass
            case _:
                return
