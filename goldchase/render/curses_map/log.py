"""The latest notices and messages, worded for people: by name, and with "you" for you."""

from collections import deque

from goldchase.controls import Draft
from goldchase.records import Record
from goldchase.render.curses_map.field import COLOURS
from goldchase.render.curses_map.frame import Frame
from goldchase.terminal.screen import Terminal
from goldchase.terminal.text import harmless, wrap
from goldchase.view import Message, View

_KEPT = 300
_WELCOME = "Press p to play a match. Alone? + adds a bot; i shows how a friend joins."


class Entry(Record):
    """One notice or message."""

    text: str
    style: int = 0
    deal: int | None = None
    """The deal that it is about, and that it goes with. A message stays."""


class Log:
    """Also notes what the game posts no notice for: who joins and leaves, and the bots' skill."""

    def __init__(self, terminal: Terminal, view: View) -> None:
        self._terminal, self._view = terminal, view
        self._entries: deque[Entry] = deque(maxlen=_KEPT)
        self._scrolled = 0
        """How many lines lie below the last one that is shown."""
        self._follows_newest = True
        self._present, self._skill, self._mode = self._who_is_present(), view.skill, view.mode
        self._just_mentioned: set[int] = set()
        if not view.match and not view.watching and view.has_gold and view.exits:
            self._note(_WELCOME)

    @property
    def latest(self) -> Entry | None:
        """For a window with no log, where it takes the place of the keys."""
        return self._entries[-1] if self._entries and self._entries[-1].text != _WELCOME else None

    def post(self, text: str) -> None:
        """Add what the game has posted."""
        if not isinstance(text, Message):
            self._note(text)
            return
        notice, view = text.notice, self._view
        who, whom = view.call(notice.who), view.call(notice.whom)
        if notice.kind == "event":
            self._add(Entry(notice.text.format(who=who, whom=whom), deal=notice.deal))
            self._just_mentioned |= {notice.who.seat + 1} if notice.who else set()
        elif notice.who:
            private = notice.kind == "private message"
            self._add_message(notice.who.seat + 1, who, "you" if private else None, notice.text)

    def take_in_news(self) -> None:
        """Call when the view has changed, after the notices that came with the change."""
        view, present = self._view, self._who_is_present()
        current = (entry for entry in self._entries if entry.deal in (None, view.deal))
        self._entries = deque(current, maxlen=_KEPT)
        for before, now, verb in (
            (self._present, present, "left"),
            (present, self._present, "joined"),
        ):
            for (number, name), called in before.items():
                if (number, name) not in now and number not in self._just_mentioned:
                    self._note(f"{called} {verb}.")
        if view.skill != self._skill:
            self._note(f"The bots' skill is now {view.skill}.")
        if view.mode.sent and view.mode is not self._mode:
            self._add_sent(view.mode.sent)
        self._present, self._skill, self._mode = present, view.skill, view.mode
        self._just_mentioned.clear()

    def scroll(self, lines: int) -> None:
        """Look back through the log, or forward again."""
        self._scrolled, self._follows_newest = max(0, self._scrolled + lines), False

    def paint(self, frame: Frame) -> None:
        """The newest comes last, and in bold."""
        terminal, height = self._terminal, frame.log_rows
        if self._follows_newest and self._entries:  # If it is too long to fit, show its start.
            self._scrolled = max(0, len(wrap(self._entries[-1].text, frame.cols)) - height)
        lines: list[tuple[str, int]] = []
        for entry in reversed(self._entries):
            style = entry.style | terminal.style(bold=not lines)
            lines += [(line, style) for line in reversed(wrap(entry.text, frame.cols))]
            if len(lines) >= self._scrolled + height:
                break
        self._scrolled = max(0, min(self._scrolled, len(lines) - height))
        shown = reversed(lines[self._scrolled : self._scrolled + height])
        for row, (line, style) in enumerate(shown, frame.log_row):
            terminal.put(row, frame.left, line, style)
        if self._scrolled and height:  # PgDn would show more.
            more = "↓" if terminal.unicode else "v"
            terminal.paint(frame.key_row - 1, frame.left + frame.cols - 1, more)

    def _who_is_present(self) -> dict[tuple[int, str], str]:
        """Each player's number and name, and what they are called."""
        view = self._view
        return {(player.number, player.name): view.name_of(player.number) for player in view.roster}

    def _add_sent(self, sent: Draft) -> None:
        view = self._view
        if why := no_reader(view, sent):
            self._note(f"Not sent: {why}.")
        elif view.number:
            to = view.name_of(sent.to) if sent.to else None
            self._add_message(view.number, "You", to, sent.text)

    def _add_message(self, number: int, speaker: str, to: str | None, text: str) -> None:
        words = f"[private] {speaker} to {to}: {text}" if to else f"{speaker} to all: {text}"
        self._add(Entry(words, self._terminal.style(COLOURS[number - 1], underline=bool(to))))

    def _note(self, text: str) -> None:
        self._add(Entry(text, deal=self._view.deal))

    def _add(self, entry: Entry) -> None:
        if entry.deal in (None, self._view.deal):
            self._entries.append(entry._replace(text=harmless(entry.text)))
            self._follows_newest = True


def no_reader(view: View, draft: Draft) -> str:
    """Why nobody would get this message; empty if somebody would."""
    if draft.to == view.number:
        return f"player {draft.to} is you"
    if draft.to and all(player.number != draft.to for player in view.roster):
        return f"there is no player {draft.to}"
    return ""
