"""The computer guesses, and the player replies or watches."""

from collections.abc import Sequence

from goldchase.terminal import keys
from mastermind.breaker import Breaker, read_reply
from mastermind.game import LOST, Kind
from mastermind.rules import score
from mastermind.screen.mode import Board, Button, Click, Mode, Refusal, Spot, key_name, moved
from mastermind.statistics import Statistics

_REPLY_KEYS = frozenset("0123456789bw, ")
_PACE = 0.4
"""The seconds between the computer's guesses, when it replies to them itself."""

_BUTTONS = (
    Button(keys.ENTER, "reply"),
    Button("b", "black"),
    Button("w", "white"),
    Button("0", "none"),
    Button("x", "clear"),
    Button("u", "restart"),
)


class Replying(Mode):
    help = (
        ("b, w", "add a black or a white peg to the reply"),
        ("digits", "or give the numbers, black first: 1 2, or 1b2w; 0 for no pegs"),
        ("Backspace", "take one back; x or Esc clears the reply"),
        ("Enter", "give the reply"),
        ("Up, Down, click", "choose an earlier reply to correct"),
        ("Left, Right", "look along a long code"),
        ("u", "drop this game and start another"),
    )

    def __init__(self, kind: Kind, code: str | None, results: list[int]) -> None:
        """The computer scores its own guesses if it has the `code`. It adds to `results`."""
        super().__init__(kind)
        self._results = results
        self._cursor = 0
        self._start(code or "")

    def _start(self, code: str) -> None:
        self._breaker = Breaker(self.kind)
        self._code = code
        self._show()

    def board(self) -> Board:
        breaker, conflict = self._breaker, self._breaker.conflict
        return Board(
            kind=self.kind,
            turns=breaker.turns,
            counts=breaker.counts,
            entry=breaker.guess,
            cursor=self._cursor,
            row=self._row,
            over=breaker.over,
            revealed=breaker.turns[-1].guess if breaker.won else self._code,
            typed=None if self._code or breaker.over else self._typed,
            suspects=[number - 1 for number in conflict.replies] if conflict else (),
            tally=f"I {Statistics.of(self._results)}" if self._results else "",
        )

    def buttons(self) -> Sequence[Button]:
        return () if self.verdict else _BUTTONS

    def step(self) -> None:
        turn = score(self._breaker.guess, self._code)
        self._breaker.reply(self._row, turn.black, turn.white)
        self._show()

    def _show(self) -> None:
        """Move on to the row that needs a reply, and say what is wanted, or how the game ended."""
        breaker, conflict = self._breaker, self._breaker.conflict
        self._row: int = conflict.replies[-1] - 1 if conflict else len(breaker.turns) - breaker.over
        """The row whose reply is being typed."""
        self._typed = ""
        self.pause = _PACE if self._code and not breaker.over else None
        if breaker.over:
            self._results.append(len(breaker.turns) if breaker.won else LOST)
            self._finish(breaker.won, breaker.verdict)
        elif conflict:
            self.say(f"{conflict} Choose one with Up and Down, and type the right reply.", "bad")
        elif self._code:
            self.say("I see only the replies, not the code.")
        else:
            start = "" if breaker.turns else f"Think of a code: {self.kind.rules}. "
            self.say(f"{start}I guess {breaker.guess}. Type its pegs, like bww or 1 2, then Enter.")

    def press(self, key: str) -> None:
        if (cursor := moved(key, self._cursor, self.kind.rules.length)) is not None:
            self._cursor = cursor
        elif key == "u":
            if self.confirmed("u", "Press u again to drop this game and start another."):
                self._start("")
        elif key == keys.ENTER and self._code:
            self.step()
        elif key == keys.ENTER:
            self._submit()
        elif key in (keys.UP, keys.DOWN):
            self._choose(self._row + (1 if key == keys.DOWN else -1))
        elif key in (keys.BACKSPACE, keys.DELETE, keys.ESCAPE, "x"):
            if not (reply := self._reply()):
                raise Refusal("Nothing is typed yet.")
            self._set_reply(reply[:-1] if key == keys.BACKSPACE else "")
        elif key in _REPLY_KEYS:
            self._set_reply(self._reply() + key)
        else:
            raise Refusal(f"{key_name(key)} is no part of a reply. Use b and w, or two numbers.")

    def paste(self, text: str) -> None:
        text = text.strip().lower()
        if not set(text) <= _REPLY_KEYS:
            raise Refusal("Only a reply can be pasted, like 1b,2w.")
        self._set_reply(self._reply() + text)

    def click(self, click: Click) -> None:
        if isinstance(click.target, Spot):
            self._choose(click.target.row)

    def _refuse_if_watching(self) -> None:
        if self._code:
            raise Refusal("I have been given the code, so the replies come by themselves.")

    def _reply(self) -> str:
        """What has been typed of the reply."""
        self._refuse_if_watching()
        return self._typed

    def _set_reply(self, text: str) -> None:
        if len(text) > max(self.kind.rules.length, len("1b, 2w  ")):
            raise Refusal("That is too long for a reply. Backspace takes some back.")
        self._typed = text
        subject = (
            f"Correcting reply {self._row + 1}, which is {self._breaker.turns[self._row].reply}"
            if self._row < len(self._breaker.turns)
            else f"Replying to {self._breaker.guess}"
        )
        conflict = f"{self._breaker.conflict} " if self._breaker.conflict else ""
        self.say(f"{conflict}{subject}: type the pegs, then Enter.")

    def _choose(self, row: int) -> None:
        self._refuse_if_watching()
        if not 0 <= row < len(self._breaker.turns) + bool(self._breaker.guess):
            raise Refusal(f"There is no {'earlier' if row < 0 else 'later'} guess to reply to.")
        self._row = row
        self._set_reply("")

    def _submit(self) -> None:
        try:
            self._breaker.reply(self._row, *read_reply(self.kind.rules, self._reply()))
        except ValueError as error:
            self._typed = ""
            raise Refusal(f"Try again: {error}.") from None
        self._show()
