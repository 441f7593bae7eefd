"""Turns the bytes that a terminal sends into keys, clicks and pastes.

Besides what is typed, terminals send escape sequences: for arrows and function keys, for the mouse,
and as replies to whatever another program has asked. Each is taken whole, and dropped if it means
nothing here, so that F2, whose sequence ends in a Q, quits no game. The forms are those of ECMA-48,
with the exceptions that real terminals make:

    ESC [ M and three bytes             a mouse report, from a terminal without the newer kind
    ESC [ [ and a letter                F1 to F5 on the Linux console
    ESC [ digits $                      Shift and an editing key in rxvt
    ESC [ parameters, a final byte      most keys, mouse reports and replies
    ESC O or ESC N, and the same        keys in application mode
    ESC ] P X ^ or _, to a terminator   replies that carry text
    ESC and any other character         Alt and a key

A sequence may arrive in pieces, so its start is kept for a while to see whether the rest follows.
"""

import codecs
import re

from goldchase.terminal import keys
from goldchase.terminal.keys import ESCAPE, Click, Event, Paste, Release

PASTE_LIMIT = 4096
"""The most characters of one paste that are kept."""

PAUSE_SECONDS = 1.0
"""After this much silence in the middle of a sequence, what comes next is taken as typing."""
LONGEST_SECONDS = 5.0
"""No sequence takes longer than this in all, and no paste falls silent for longer."""

_KEPT = 32
"""No sequence that means something is longer than this."""
_INTRODUCERS = "[ON]PX^_()*+"
"""After ESC, these begin a longer sequence."""
_OLD_MOUSE, _PASTE_START, _PASTE_END = "\x1b[M", "\x1b[200~", "\x1b[201~"

_SEQUENCE = r"""(?sx) \x1b (?:
    \[ (?> \[ | [0-9]+(?=\$) | [ -?]* )  (?: [$@-~] | (?=[^ -~]) )   # parameters, a final byte
  | [ON] [0-9;]*+                        (?: [ -~] | (?=[^ -~]) )    # application mode
  | []PX^_] [^\a\x18\x1a\x1b\x9c\udc9c]*+ (?: [^\x1b] | \x1b\\ | (?=\x1b.) )  # text, a terminator
  | [(-+] [ -/]*+                        (?: [0-~] | (?=[^ -~]) )    # a character set
  | [^][ONPX^_(-+\x1b]                                               # Alt and a key
)"""
"""A sequence up to its end, or up to a character that cannot be in it and so breaks it off."""

_LEFT, _RIGHT, _RELEASED = 0, 2, 3
_WHEEL = {64: keys.WHEEL_UP, 65: keys.WHEEL_DOWN}
_ARROWS = {"A": keys.UP, "B": keys.DOWN, "C": keys.RIGHT, "D": keys.LEFT}
_KEYS_BY_LETTER = (
    _ARROWS
    | {letter.lower(): keys.SHIFTED[arrow] for letter, arrow in _ARROWS.items()}
    | {"H": keys.HOME, "F": keys.END}
)
_KEYS_BY_NUMBER = {
    "1": keys.HOME,
    "3": keys.DELETE,
    "4": keys.END,
    "5": keys.PAGE_UP,
    "6": keys.PAGE_DOWN,
    "7": keys.HOME,
    "8": keys.END,
}

_USUAL: dict[bytes, Event] = {
    **{bytes([code]): chr(code) for code in range(32, 127)},
    **{f"\x1b[{letter}".encode(): arrow for letter, arrow in _ARROWS.items()},
    **{f"\x1b[1;2{letter}".encode(): keys.SHIFTED[arrow] for letter, arrow in _ARROWS.items()},
}
"""Nearly every read is one of these. Looking it up gets a step to the other screens sooner."""


class KeyParser:
    """Takes input in pieces of any size. A sequence means the same however it is split."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        self._decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
        self._pasted: str | None = None
        """The text so far, in the middle of a paste."""
        self._escape_reported = False
        self._unfinished_since = self._last_input_at = 0.0
        self.unfinished = ""
        """The start of a sequence whose end has not come yet."""

    @property
    def may_be_escape(self) -> bool:
        """Whether the input ends in an ESC that is either the Esc key or starts a sequence."""
        only_escapes = self.unfinished in (ESCAPE, ESCAPE * 2)
        return only_escapes and self._pasted is None and not self._escape_reported

    def take_escape(self) -> list[Event]:
        """Decide that it was the Esc key. If a sequence follows after all, it is taken whole."""
        escapes, self.unfinished, self._escape_reported = self.unfinished, ESCAPE, True
        return list(escapes)

    def feed(self, data: bytes, now: float) -> list[Event]:
        """The events that `data` completes. It arrived at `now`, in seconds."""
        is_under_way = self.unfinished or self._pasted is not None
        if data in _USUAL and not is_under_way:
            return [_USUAL[data]]
        text = self._decoder.decode(data)
        events = self._resume(text, now) if is_under_way else []
        if not self.unfinished:
            self._unfinished_since = now
        self._last_input_at = now
        text, self.unfinished = self.unfinished + text, ""
        while text:
            rest = self._take_one(text, events)
            if rest is None:
                break
            text, self._unfinished_since = rest, now
        return events

    def _resume(self, text: str, now: float) -> list[Event]:
        """Forget what is unfinished, unless `text` can be the rest of it."""
        silence = now - self._last_input_at
        if self._pasted is not None:
            if silence > LONGEST_SECONDS:
                self._pasted, self.unfinished = None, ""
            return []
        if self.may_be_escape and text[:1] not in _INTRODUCERS:
            escapes, self.unfinished = self.unfinished, ""
            return list(escapes)  # Alt and a key would have come in one piece.
        if self._escape_reported:  # Now a single letter is more likely typed than late.
            self._escape_reported = False
            if text[:1] not in (_INTRODUCERS if len(text) > 1 else "[]O"):
                self.unfinished = ""
        if silence > PAUSE_SECONDS or now - self._unfinished_since > LONGEST_SECONDS:
            self.unfinished = ""
        return []

    def _take_one(self, text: str, events: list[Event]) -> str | None:
        """Take what `text` starts with and return the rest; None if it is all unfinished."""
        char = text[0]
        if self._pasted is not None:
            return self._take_pasted(self._pasted, text, events)
        if char == ESCAPE:
            return self._take_sequence(text, events)
        if "\x80" <= char <= "\x9f" or "\udc80" <= char <= "\udc9f":
            return ESCAPE + chr(ord(char) % 256 - 64) + text[1:]  # ESC and a letter, in one byte.
        if "\udca0" <= char <= "\udcff":
            return re.sub("^[\udc80-\udcff]+", "", text)  # These bytes are not in our encoding.
        if char not in keys.FLOW_CONTROL:
            events.append(keys.SAME_KEY.get(char, char))
        return text[1:]

    def _take_pasted(self, pasted: str, text: str, events: list[Event]) -> str | None:
        body, end, rest = text.partition(_PASTE_END)
        if end:
            events.append(Paste((pasted + body)[:PASTE_LIMIT]))
            self._pasted = None
            return rest
        self._pasted = (pasted + text[: -len(_PASTE_END)])[:PASTE_LIMIT]
        self.unfinished = text[-len(_PASTE_END) :]
        return None

    def _take_sequence(self, text: str, events: list[Event]) -> str | None:
        if text.startswith(ESCAPE * 2) and len(text) > 2:
            if text[2] not in ("[", "O"):  # rxvt puts a second ESC first while Alt is held.
                events.append(ESCAPE)
            return text[1:]
        if text.startswith(_OLD_MOUSE):
            return self._take_old_mouse(text, events)
        if not (match := re.match(_SEQUENCE, text)):
            self.unfinished = text[:_KEPT] + text[_KEPT:][-1:]
            return None
        if match[0] == _PASTE_START:
            self._pasted = ""
        elif event := _meaning(match[0]):
            events.append(event)
        return text[match.end() :]

    def _take_old_mouse(self, text: str, events: list[Event]) -> str | None:
        """The button, the column and the row are a byte each, which need not be a character."""
        start = len(_OLD_MOUSE)
        report = text[start : start + 3].encode(self._encoding, "surrogateescape")[:3]
        if len(report) < 3:
            self.unfinished = text
            return None
        if event := _mouse(*(byte - 32 for byte in report)):
            events.append(event)
        return text[start + len(report.decode(self._encoding, "surrogateescape")) :]


def _meaning(sequence: str) -> Event | None:
    if key := re.fullmatch(r"\x1b[\[O](?:1|1;([0-9]{1,3}))?([A-DHFa-d])", sequence):
        name = _KEYS_BY_LETTER[key[2]]
        shift = int(key[1] or 1) % 2 == 0  # The number is 1, plus 1 for Shift, 2 for Alt and so on.
        return keys.SHIFTED.get(name, name) if shift else name
    if key := re.fullmatch(r"\x1b\[([0-9])(?:;[0-9]{1,3})?~", sequence):
        return _KEYS_BY_NUMBER.get(key[1])
    if report := re.fullmatch(r"\x1b\[<([0-9]{1,4});([0-9]{1,4});([0-9]{1,4})([Mm])", sequence):
        button, col, row = map(int, report.groups()[:3])
        if report[4] == "M":
            return _mouse(button, col, row)
        return _mouse(_RELEASED, col, row) if button == _LEFT else None
    return None


def _mouse(button: int, col: int, row: int) -> Event | None:
    """Terminals count from 1, and give no position for a click that is too far out to report."""
    if button in (_LEFT, _RIGHT) and col > 0 and row > 0:
        return Click(row - 1, col - 1, right=button == _RIGHT)
    if button == _RELEASED and col > 0 and row > 0:
        return Release(row - 1, col - 1)
    return _WHEEL.get(button)
