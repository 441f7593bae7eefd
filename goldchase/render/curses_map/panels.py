"""The words around the board: the roster, the status line, the notices, the keys and the help."""

from collections import deque

from goldchase.controls import Draft
from goldchase.render.base import Message, Player, View
from goldchase.render.curses_map.field import COLOURS
from goldchase.terminal.screen import Terminal
from goldchase.terminal.text import clip, harmless, width, wrap

PLAYER_HELP = """\
Only one $ is real gold. Step on it, then walk off the board at an exit (an arrow) to win.
Move: arrows, h j k l, or a s w d
m, a digit: message to one player
b: message to all (Enter sends, Esc cancels)
PgUp, PgDn: earlier notices
r: next round, after a win
Q: quit"""
BRIEF_HELP = ("Real $ to exit", "arrows move", "b, m talk", "r round, Q quit")
STEAL_HELP = "Step on whoever has the real gold to steal it."
WATCHER_HELP = """\
You are watching. Only one $ is real gold, and the first to carry it out of an exit wins.
1 to 5: follow that player
Pan: arrows, h j k l, or a s w d
PgUp, PgDn: earlier notices
Q: quit"""

_PLAYER_KEYS = ("? help", "Q quit", "arrows/hjkl/wasd move", "b talk to all", "m talk to one")
_WATCHER_KEYS = ("? help", "Q quit", "1-5 follow", "arrows pan")
_KEPT = 300


class Panels:
    """Draws each panel on the row that it is given."""

    def __init__(self, terminal: Terminal, view: View) -> None:
        self._terminal, self._view = terminal, view
        self._log: deque[tuple[str, int]] = deque(maxlen=_KEPT)
        self._scrolled = 0

    def note(self, text: str) -> None:
        """Add a notice to the log."""
        style = 0
        if isinstance(text, Message):
            style = self._colour(text.number)
            text = f"[{text.name}] {text}"
        self._log.append((harmless(text), style))
        self._scrolled = 0

    def note_sent(self, sent: Draft) -> None:
        """Show the player their own message."""
        why = (
            "the game is waiting for a stopped player" if self._view.stalled else self._absent(sent)
        )
        self.note(f"Not sent: {why}." if why else f"You to {self._whom(sent)}: {sent.text}")

    def scroll(self, lines: int) -> None:
        """Look back through the log, or forward again."""
        self._scrolled = max(0, self._scrolled + lines)

    def roster(self, row: int) -> None:
        """Who plays, and their wins. Names shrink until everyone fits."""
        terminal, view = self._terminal, self._view
        terminal.clear_row(row)
        for longest in range(32, -1, -1):
            entries = [self._entry(player, longest) for player in view.roster]
            gap = 3 if longest > 5 else 1
            if sum(1 + width(entry) + gap for entry in entries) - gap <= terminal.cols:
                break
        col = 0
        for player, entry in zip(view.roster, entries, strict=True):
            own = player.number == view.number
            marker = terminal.style(COLOURS[player.number - 1], bold=True, reverse=own)
            col = terminal.put(row, col, str(player.number), marker)
            col = terminal.put(row, col, entry, self._colour(player.number)) + gap

    def _entry(self, player: Player, longest: int) -> str:
        name = clip(harmless(player.name), longest)
        carrying = " $" * (player.number == self._view.carrier)
        if longest <= 5:
            return f"{' ' * bool(name)}{name}:{player.wins}{carrying.strip()}"
        you = " (you)" * (player.number == self._view.number)
        return f" {name}{you} {player.wins} won{carrying}"

    def status(self, row: int, compass: str) -> None:
        """What to do now, and at the right what lies out of view."""
        terminal = self._terminal
        line = "─" if terminal.unicode else "-"
        terminal.paint(row, 0, line * terminal.cols, terminal.style("stone"))
        urgent, *wordings = self._situation()
        free = terminal.cols - 4 - (len(compass) + 3 if compass else 0)
        words = next((words for words in wordings if len(words) <= free), wordings[-1])
        style = terminal.style("gold", bold=True, reverse=True) if urgent else 0
        end = terminal.put(row, int(len(words) + 3 <= terminal.cols), f" {words} ", style)
        if compass and end <= (col := terminal.cols - len(compass) - 3):
            terminal.put(row, col, f" {compass} ")

    def _situation(self) -> tuple[bool, str, str]:
        """Whether it is urgent, and how to say it at length and in short."""
        view = self._view
        if view.stalled:
            return True, "Waiting for a stopped player", "Waiting"
        if view.winner is not None:
            who = "You" if view.winner == view.number else f"Player {view.winner}"
            if view.watching:
                return True, f"{who} won round {view.round}", f"{who} won"
            return True, f"{who} won round {view.round}. Press r for the next", "r: next round"
        if not view.exits:
            return False, "This map has no exit, so nobody can win", "No exit"
        if view.carrier is not None and view.carrier == view.number:
            return True, "You carry the real gold: walk out of an exit", "Gold! Get out"
        if view.carrier is not None:
            return True, f"Player {view.carrier} has the real gold", f"{view.carrier} has it"
        if not view.has_gold:
            return False, "This map hides no gold, so nobody can win", "No gold"
        task = "watching" if view.watching else "find the real gold"
        left = f"{view.gold_left} $ left"
        return False, f"Round {view.round}: {task}, {left}", left

    def log(self, row: int, height: int) -> None:
        """The latest notices, the newest last and in bold."""
        terminal = self._terminal
        lines: list[tuple[str, int]] = []
        for text, style in reversed(self._log):
            style |= terminal.style(bold=not lines)
            lines += [(line, style) for line in reversed(wrap(text, terminal.cols))]
            if len(lines) >= self._scrolled + height:
                break
        self._scrolled = max(0, min(self._scrolled, len(lines) - height))
        shown = lines[self._scrolled : self._scrolled + height]
        for offset in range(height):
            terminal.clear_row(row + offset)
            if offset < len(shown):
                terminal.put(row + offset, 0, *shown[-1 - offset])

    def footer(self, row: int, show_notice: bool) -> None:
        """The message being typed, or a hint, or the keys; the latest notice if it has no log."""
        terminal, mode = self._terminal, self._view.mode
        terminal.clear_row(row)
        if mode.draft:
            self._prompt(row, mode.draft)
        elif mode.hint:
            terminal.put(row, 0, mode.hint, terminal.style(bold=True))
        elif show_notice and self._log:
            terminal.put(row, 0, *self._log[-1])
        else:
            col = 0
            for item in _WATCHER_KEYS if self._view.watching else _PLAYER_KEYS:
                key, _, meaning = item.partition(" ")
                if col + len(item) <= terminal.cols:
                    col = terminal.put(row, col, key, terminal.style(bold=True))
                    col = terminal.put(row, col + 1, meaning) + 3

    def _prompt(self, row: int, draft: Draft) -> None:
        terminal, view = self._terminal, self._view
        if draft.to is None:
            others = ", ".join(str(p.number) for p in view.roster if p.number != view.number)
            label = f"To which player ({others or 'nobody else is here'})? Esc cancels. "
        elif absent := self._absent(draft):
            label = f"({absent}; Esc cancels) "
        else:
            label = f"To {self._whom(draft)}: "
        if draft.to is not None:
            label = clip(label, max(terminal.cols // 2, terminal.cols - 20))
        col = terminal.put(row, 0, label, terminal.style(bold=True))
        terminal.put(row, col, clip(draft.text[::-1], terminal.cols - col - 1)[::-1])

    def _whom(self, draft: Draft) -> str:
        names = {player.number: f"{player.number} {player.name}" for player in self._view.roster}
        return names.get(draft.to or 0, "all")

    def _absent(self, draft: Draft) -> str:
        if draft.to == self._view.number:
            return f"player {draft.to} is you"
        if draft.to and all(player.number != draft.to for player in self._view.roster):
            return f"there is no player {draft.to}"
        return ""

    def help(self) -> None:
        """The rules and the keys, over the whole screen but for its last row."""
        terminal, view = self._terminal, self._view
        paragraphs = (WATCHER_HELP if view.watching else PLAYER_HELP).split("\n")
        if view.steal and not view.watching:
            paragraphs.insert(1, STEAL_HELP)
        paragraphs.append(f"Others join with: goldchase --room {view.room}")
        columns = min(terminal.cols, 56)
        brief = _WATCHER_KEYS[2:] if view.watching else BRIEF_HELP
        for wording in ("\n\n".join(paragraphs).split("\n"), paragraphs, brief):
            lines = [line for paragraph in wording for line in wrap(paragraph, columns)]
            if len(lines) < terminal.rows:
                break
        terminal.window.erase()
        top = max(0, (terminal.rows - 1 - len(lines)) // 2)
        for offset, line in enumerate(lines[: terminal.rows - 1]):
            terminal.put(top + offset, (terminal.cols - columns) // 2, line)
        terminal.put(terminal.rows - 1, 0, "Esc goes back", terminal.style(bold=True))

    def _colour(self, number: int) -> int:
        return self._terminal.style(COLOURS[(number - 1) % len(COLOURS)])
