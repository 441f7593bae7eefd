"""The lines around the board: the roster, the status line, and the keys or a prompt."""

from goldchase.controls import Draft
from goldchase.render.curses_map import situation
from goldchase.render.curses_map.field import CARRIER, COLOURS, STUNNED
from goldchase.render.curses_map.frame import Frame
from goldchase.render.curses_map.keyboard import Shown
from goldchase.render.curses_map.log import Entry, no_reader
from goldchase.terminal.screen import Terminal
from goldchase.terminal.text import clip, harmless, width
from goldchase.view import Player, View

# Each list has the most needed first, since only those that fit are shown.
_ALWAYS = ("? help", "Q quit")
_BOTS = ("+/- bots", "t skill", "i invite")
_FREE_PLAY_KEYS = (*_ALWAYS, "arrows move", "p match", *_BOTS, "b talk")
_LOBBY_KEYS = (*_ALWAYS, "r ready", *_BOTS, "b talk", "m whisper")
_ROUND_KEYS = (*_ALWAYS, "arrows move", "Shift+arrow runs", "Space finds you", "b talk")
_SPECTATOR_KEYS = (*_ALWAYS, "1-5 follow", "arrows pan")

_QUIT_QUESTION = "Quit the match? y quits, n plays on."

_WHOLE_NAME = 32
_ROSTER_FORMS = (
    ("with skills", _WHOLE_NAME),
    *(("plain", columns) for columns in range(_WHOLE_NAME, 5, -1)),
    *(("terse", columns) for columns in range(_WHOLE_NAME, -1, -1)),
)
"""The forms in which the roster is tried until one fits, with the columns that a name may take."""
_MOST_PIPS = 7


class Panels:
    """Paints each of them in its place in a frame."""

    def __init__(self, terminal: Terminal, view: View) -> None:
        self._terminal, self._view = terminal, view

    def roster(self, frame: Frame, now: float) -> None:
        """Who plays, and their wins. Names shrink until everyone fits."""
        terminal, view = self._terminal, self._view
        for form, longest in _ROSTER_FORMS:
            entries = [self._entry(player, form, longest, now) for player in view.roster]
            gap = 1 if form == "terse" else 3
            if sum(1 + width(entry) + gap for entry in entries) - gap <= frame.cols:
                break
        row, col = frame.roster_row, frame.left
        for player, entry in zip(view.roster, entries, strict=True):
            colour, own = COLOURS[player.number - 1], player.number == view.number
            marker = terminal.style(colour, bold=True, reverse=own)
            col = terminal.put(row, col, str(player.number), marker)
            col = terminal.put(row, col, entry, terminal.style(colour)) + gap

    def _entry(self, player: Player, form: str, longest: int, now: float) -> str:
        view = self._view
        name = clip(harmless(player.name), longest)
        sign = STUNNED if player.stunned_until > now else ""
        if player.number == view.carrier:
            sign = CARRIER if view.match else "$"
        if form == "terse":
            return f"{' ' * bool(name)}{name}:{player.wins}{sign}"
        if player.number == view.number:
            name += " (you)"
        elif player.bot and form == "with skills":
            name += f" ({view.skill})"
        # In a match the sign's place is kept free, so that the roster stays still in a chase.
        sign = f" {sign or ' '}" if sign or view.match else ""
        return f" {name} {score(self._terminal, view, player)}{sign}"

    def status(self, frame: Frame, row: int, now: float, compass: str = "") -> None:
        """What to do now, and at the right what lies out of view."""
        terminal, said = self._terminal, situation.describe(self._view, now)
        line = "─" if terminal.unicode else "-"
        terminal.paint(row, frame.left, line * frame.cols, terminal.style("stone"))
        free = frame.cols - 4 - (len(compass) + 3 if compass else 0)
        words = said.long if width(harmless(said.long)) <= free else said.short
        style = terminal.badge(said.colour) if said.colour else 0
        end = terminal.put(row, frame.left + (len(words) + 3 <= frame.cols), f" {words} ", style)
        if compass and end <= (col := frame.left + frame.cols - len(compass) - 3):
            terminal.put(row, col, f" {compass} ")

    def footer(self, frame: Frame, shown: Shown, notice: Entry | None) -> None:
        """The message being typed; else a hint, a notice that has no log to go in, or the keys."""
        terminal, draft = self._terminal, self._view.mode.draft
        if draft:
            self._prompt(frame, draft)
        elif shown.quit_question:
            words = _QUIT_QUESTION if len(_QUIT_QUESTION) <= frame.cols else "Quit? y or n"
            terminal.put(frame.key_row, frame.left, words, terminal.badge("red"))
        elif hint := shown.hint or self._view.mode.hint:
            terminal.put(frame.key_row, frame.left, hint, terminal.style(bold=True))
        elif notice:
            terminal.put(frame.key_row, frame.left, notice.text, notice.style)
        else:
            self._keys(frame)

    def _keys(self, frame: Frame) -> None:
        terminal, view = self._terminal, self._view
        items: tuple[str, ...] = _FREE_PLAY_KEYS
        if view.watching:
            items = _SPECTATOR_KEYS
        elif view.match:
            items = _ROUND_KEYS if view.match.is_under_way else _LOBBY_KEYS
        row, col = frame.key_row, frame.left
        for item in items:
            if col + len(item) > frame.left + frame.cols:
                row, col = row + 1, frame.left
            if row == frame.key_row + frame.key_rows:
                break
            key, _, meaning = item.partition(" ")
            col = terminal.put(row, col, key, terminal.style(bold=True))
            col = terminal.put(row, col + 1, meaning) + 2

    def _prompt(self, frame: Frame, draft: Draft) -> None:
        terminal, view = self._terminal, self._view
        if draft.to is None:
            others = [f"{p.number} {p.name}" for p in view.roster if p.number != view.number]
            label = f"To which player ({', '.join(others) or 'nobody else is here'})? Esc cancels. "
            if width(harmless(label)) > frame.cols:
                label = "To which number? "
        elif why := no_reader(view, draft):
            label = f"({why}; Esc cancels) "
        else:
            label = f"To {view.name_of(draft.to)}, privately: " if draft.to else "To all: "
        if draft.to is not None:
            label = clip(harmless(label), max(frame.cols // 2, frame.cols - 20))
        col = terminal.put(frame.key_row, frame.left, label, terminal.style(bold=True))
        room = frame.left + frame.cols - col - 1
        terminal.put(frame.key_row, col, clip(draft.text[::-1], room)[::-1])


def score(terminal: Terminal, view: View, player: Player) -> str:
    """A player's wins, and in a match how many they need."""
    if not view.match:
        return f"{player.wins} won"
    needed = view.match.wins_needed
    if terminal.unicode and needed <= _MOST_PIPS:
        return "●" * player.wins + "○" * (needed - player.wins)
    return f"{player.wins}/{needed}"
