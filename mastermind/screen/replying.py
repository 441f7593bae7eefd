"""The computer guesses, and the player replies or watches."""

from goldchase.terminal import keys
from mastermind.breaker import Breaker, read_reply
from mastermind.rules import Rules, score
from mastermind.screen.game import Button, Game, Refusal, Spot, key_name

_REPLY_KEYS = frozenset("0123456789bw, ")
_PACE = 0.4


class Replying(Game):
    help = (
        ("b, w", "add a black or a white peg to the reply"),
        ("digits", "or give the numbers, black first: 1 2, or 1b2w; 0 for no pegs"),
        ("Backspace", "take one back; x or Esc clears the reply"),
        ("Enter", "give the reply"),
        ("Up, Down, click", "choose an earlier reply to correct"),
        ("Left, Right", "look along a long code"),
        ("u", "drop this game and start another"),
    )
    playing_buttons = (
        Button(keys.ENTER, "Enter", "reply"),
        Button("b", "b", "black"),
        Button("w", "w", "white"),
        Button("0", "0", "none"),
        Button("x", "x", "clear"),
        Button("u", "u", "restart"),
    )
    winner = "I"

    def __init__(self, rules: Rules, limit: int, code: str | None) -> None:
        super().__init__(rules, limit)
        self._start(code)

    def _start(self, code: str | None = None) -> None:
        self._breaker = Breaker(self.rules, self.limit)
        self.revealed = code or ""
        self._show()

    def step(self) -> None:
        turn = score(self._breaker.guess, self.revealed)
        self._breaker.reply(self.row, turn.black, turn.white)
        self._show()

    def _show(self) -> None:
        """Catch up with the breaker."""
        breaker, conflict = self._breaker, self._breaker.conflict
        self.turns, self.counts, self.entry = breaker.turns, breaker.counts, breaker.guess
        self.suspects = [number - 1 for number in conflict.replies] if conflict else []
        self.row = max(self.suspects, default=len(self.turns))
        self.pause = _PACE if self.revealed and not breaker.over else None
        self.typed = None if self.revealed else ""
        if breaker.over:
            code = self.turns[-1].guess if breaker.won else self.revealed
            self._finish(breaker.won, code, breaker.verdict)
        elif conflict:
            self.say(f"{conflict} Choose one with Up and Down, and type the right reply.", "bad")
        elif self.revealed:
            self.say("I see only the replies, not the code.")
        else:
            start = "" if self.turns else f"Think of a code: {self.rules}. "
            self.say(f"{start}I guess {breaker.guess}. Type its pegs, like bww or 1 2, then Enter.")

    def _press(self, key: str) -> None:
        if self._move(key):
            return
        if key == "u":
            if self._confirmed("u", "drop this game and start another"):
                self._start()
        elif key == keys.ENTER and self.typed is None:
            self.step()
        elif key == keys.ENTER:
            self._submit()
        elif key in (keys.UP, keys.DOWN):
            self._choose(self.row + (1 if key == keys.DOWN else -1))
        elif key in (keys.BACKSPACE, keys.DELETE, keys.ESCAPE, "x"):
            if not (reply := self._reply()):
                raise Refusal("Nothing is typed yet.")
            self._set_reply(reply[:-1] if key == keys.BACKSPACE else "")
        elif key in _REPLY_KEYS:
            self._set_reply(self._reply() + key)
        else:
            raise Refusal(f"{key_name(key)} is no part of a reply. Use b and w, or two numbers.")

    def _paste(self, text: str) -> None:
        text = text.strip().lower()
        if not set(text) <= _REPLY_KEYS:
            raise Refusal("Only a reply can be pasted, like 1b,2w.")
        self._set_reply(self._reply() + text)

    def _click(self, spot: Spot) -> None:
        self._choose(spot.row)

    def _reply(self) -> str:
        if self.typed is None:
            raise Refusal("I have been given the code, so the replies come by themselves.")
        return self.typed

    def _set_reply(self, text: str) -> None:
        if len(text) > max(self.rules.length, len("1b, 2w  ")):
            raise Refusal("That is too long for a reply. Backspace takes some back.")
        self.typed = text
        subject = (
            f"Correcting reply {self.row + 1}, which is {self.turns[self.row].reply}"
            if self.row < len(self.turns)
            else f"Replying to {self._breaker.guess}"
        )
        conflict = f"{self._breaker.conflict} " if self._breaker.conflict else ""
        self.say(f"{conflict}{subject}: type the pegs, then Enter.")

    def _choose(self, row: int) -> None:
        self._reply()
        if not 0 <= row < len(self.turns) + bool(self.entry):
            raise Refusal(f"There is no {'earlier' if row < 0 else 'later'} guess to reply to.")
        self.row = row
        self._set_reply("")

    def _submit(self) -> None:
        try:
            self._breaker.reply(self.row, *read_reply(self.rules, self._reply()))
        except ValueError as error:
            self.typed = ""
            raise Refusal(f"Try again: {error}.") from None
        self._show()
