"""The cards that a match shows between rounds: the lobby, a round's result, and the standings."""

from goldchase import standings
from goldchase.board import NOWHERE
from goldchase.records import Record
from goldchase.render.curses_map.field import COLOURS, Field
from goldchase.render.curses_map.frame import Frame
from goldchase.render.curses_map.panels import score
from goldchase.state import Match
from goldchase.terminal.screen import Terminal
from goldchase.terminal.text import clip, harmless, width, wrap
from goldchase.view import Player, View
from goldchase.words import counted

_WIDEST = 44
_FEWEST_ROWS = 3
_NARROWEST_TABLE = 27
_TROPHY = (".-=======-.", "(|  $ $ $  |)", "\\_______/", "_|_|_")
_RULES = (
    "Carry the real $ out of an exit.",
    "Fool's gold points the way to it.",
    "Step on the carrier @ to steal it.",
)

# On a card that has too few rows, lines are left out in this order, and then from the end.
_SPACE, _ORNAMENT, _DETAIL, _HEADING, _NEEDED = range(5)


class Line(Record):
    """One line of a card."""

    text: str = ""
    style: int = 0
    centred: bool = False
    need: int = _NEEDED


_BLANK = Line(need=_SPACE)


def paint(terminal: Terminal, view: View, field: Field, frame: Frame) -> None:
    """The card for the match's phase, in the middle of the field."""
    assert view.match
    if frame.field_rows < _FEWEST_ROWS:
        return
    card = _Card(terminal, view, view.match, field, min(frame.cols - 4, _WIDEST))
    writer = {"lobby": card.lobby, "result": card.result, "over": card.over}[view.match.phase]
    title, lines = writer()
    for need in (_SPACE, _ORNAMENT, _DETAIL, _HEADING):
        if len(lines) + 2 > frame.field_rows:
            lines = [line for line in lines if line.need > need]
    _paint_box(terminal, frame, card.columns, title, lines[: frame.field_rows - 2])


def _paint_box(
    terminal: Terminal, frame: Frame, columns: int, title: str, lines: list[Line]
) -> None:
    corners, across, side = ("╔╗╚╝", "═", "║") if terminal.unicode else ("++++", "=", "|")
    border = terminal.style("gold")
    top = frame.field_row + (frame.field_rows - len(lines) - 2) // 2
    left = frame.left + (frame.cols - columns - 4) // 2
    margin = min(left, 1)
    for row in range(top, top + len(lines) + 2):
        terminal.paint(row, left - margin, " " * (columns + 4 + 2 * margin))
    terminal.paint(top, left, corners[0] + across * (columns + 2) + corners[1], border)
    title = f" {clip(harmless(title), columns - 2)} "
    terminal.put(top, left + 2 + (columns - width(title)) // 2, title, terminal.badge("gold"))
    for row, line in enumerate(lines, top + 1):
        terminal.paint(row, left, side + " " * (columns + 2) + side, border)
        text = clip(harmless(line.text), columns)
        indent = (columns - width(text)) // 2 * line.centred
        terminal.put(row, left + 2 + indent, text, line.style)
    bottom = corners[2] + across * (columns + 2) + corners[3]
    terminal.paint(top + len(lines) + 1, left, bottom, border)


class _Card:
    """Each public method gives one card's title and lines."""

    def __init__(
        self, terminal: Terminal, view: View, match: Match, field: Field, columns: int
    ) -> None:
        self._terminal, self._view, self._match, self._field = terminal, view, match, field
        self.columns = columns

    def lobby(self) -> tuple[str, list[Line]]:
        view, match = self._view, self._match
        lines = [self._row(player, self._readiness(player)) for player in view.roster]
        lines += [_BLANK, *(Line(rule, need=_ORNAMENT) for rule in _RULES)]
        if not view.watching:
            choices = (
                "+ -  add or remove a bot",
                f"t    bots' skill: {view.skill}",
                f"n    wins needed: {match.wins_needed}",
                "i    invite a friend",
                "f    back to free play",
            )
            lines += [_BLANK, Line("r    I am ready", self._terminal.style(bold=True))]
            lines += map(Line, choices)
        return f"MATCH: first to {counted(match.wins_needed, 'win')}", lines

    def result(self) -> tuple[str, list[Line]]:
        view = self._view
        lines = [_BLANK, *self._story(), _BLANK, *self._scores()]
        leaders = [p for p in view.roster if p.wins == self._match.wins_needed - 1]
        if leaders:
            lines += [_BLANK, Line("Match point!", self._terminal.style(bold=True), centred=True)]
        return self._headline(f"round {view.round}"), lines

    def over(self) -> tuple[str, list[Line]]:
        terminal, view = self._terminal, self._view
        gold = terminal.style("gold", bold=True)
        lines = [Line(line, gold, centred=True, need=_ORNAMENT) for line in _TROPHY]
        lines += [*self._story(), _BLANK, *self._table()]
        if not view.watching:
            keys = "r rematch   f free play   Q quit"
            lines += [_BLANK, Line(keys, terminal.style(bold=True), centred=True, need=_DETAIL)]
        return self._headline("the match"), lines

    def _scores(self) -> list[Line]:
        view = self._view
        return [self._row(p, score(self._terminal, view, p)) for p in view.standings() if p.number]

    def _table(self) -> list[Line]:
        if self.columns < _NARROWEST_TABLE:
            return self._scores()
        heading, rows = standings.table(self._view, self.columns)
        lines = [Line(row, self._style(player), centred=True) for player, row in rows]
        return [Line(heading, centred=True, need=_HEADING), *lines]

    def _headline(self, what: str) -> str:
        winner = self._view.last_winner
        if self._view.is_us(winner):
            long, short = f"YOU WIN {what.upper()}!", "YOU WIN!"
        else:
            short = f"{self._view.call(winner)} wins"
            long = f"{short} {what}"
        return long if width(harmless(long)) <= self.columns - 2 else short

    def _story(self) -> list[Line]:
        """How the round was won, and how near a loser came."""
        view, story = self._view, self._match.story
        finder = "You" if view.is_us(story.finder) else view.call(story.finder)
        if story.finder != view.last_winner:
            how = "stole it" if story.steals else "got it out"
            sentences = [f"{finder} found it, but {view.call(view.last_winner)} {how}."]
        elif story.steals:
            sentences = [f"{finder} found it, lost it, won it back."]
        else:
            sentences = [f"{finder} found it and got out in {story.seconds:.1f}s."]
        own_square = view.squares[view.number - 1] if view.number else NOWHERE
        if view.is_us(story.robbed) and own_square != NOWHERE:
            steps = self._field.steps(story.robbed_at, view.exits) + 1
            sentences.append(f"You were robbed {counted(steps, 'step')} from safety.")
        elif own_square != NOWHERE:
            steps = self._field.steps(own_square, [story.exit]) + 1
            sentences.append(f"You were {counted(steps, 'step')} behind.")
        wrapped = (line for words in sentences for line in wrap(harmless(words), self.columns))
        return [Line(line, centred=True, need=_DETAIL) for line in wrapped]

    def _readiness(self, player: Player) -> str:
        return self._view.skill if player.bot else "READY" if player.ready else "not ready"

    def _row(self, player: Player, right: str) -> Line:
        """A player's name, and something about them at the right."""
        you = " (you)" * (player.number == self._view.number)
        name = clip(harmless(f"{player.number} {player.name}{you}"), self.columns - len(right) - 1)
        return Line(name + right.rjust(self.columns - width(name)), self._style(player))

    def _style(self, player: Player) -> int:
        colour = COLOURS[player.number - 1] if player.number else "grey"
        return self._terminal.style(colour, bold=player.number == self._view.number)
