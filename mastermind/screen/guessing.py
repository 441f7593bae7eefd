"""The player guesses."""

from random import Random
from typing import TYPE_CHECKING

from goldchase.terminal import keys
from goldchase.words import counted
from mastermind.rules import ALPHABET, SOLVER_LIMIT, Rules, score
from mastermind.screen.game import Button, Game, Refusal, Spot, key_name

if TYPE_CHECKING:
    from mastermind.solver import Position

DIGITS = "1234567890"
_COLOUR_OF = dict(zip(ALPHABET.lower() + DIGITS, ALPHABET * 2, strict=True))
_NO_SOLVER = f"With more than {SOLVER_LIMIT:,} possible codes there are no hints and no count."


class Guessing(Game):
    help = (
        ("letter, digit", "place that colour: A or 1, B or 2, and so on"),
        ("Left, Right", "move along the row; Home and End go to its ends"),
        ("Up, Down", "change the colour at the cursor"),
        ("Backspace, Del", "take a peg out; x or Esc clears the row"),
        ("Enter", "make the guess"),
        ("r, =", "copy the last row, or just the peg above the cursor"),
        ("Space", "hold a peg (*), so that it stays for the next rows"),
        ("t, Tab", "put a hint in the row"),
        ("u", "give up and see the code"),
        ("click", "a colour places it, an old peg copies it, a key presses it"),
        ("right click", "hold that peg"),
    )
    playing_buttons = (
        Button(keys.ENTER, "Enter", "guess"),
        Button("t", "t", "hint"),
        Button(" ", "Space", "hold"),
        Button("r", "r", "repeat"),
        Button("x", "x", "clear"),
        Button("u", "u", "give up"),
    )
    has_palette = True
    winner = "You"
    entry: list[str]
    held: set[int]

    def __init__(self, rules: Rules, limit: int, code: str | None, seed: int | None) -> None:
        super().__init__(rules, limit)
        self._random = Random(seed)
        self._start(code)

    def _start(self, code: str | None = None) -> None:
        self._code = code or self.rules.random_code(self._random)
        self._known: Position | None = None
        self._hints = 0
        self.turns, self.counts, self.held = [], [], set()
        self.entry = [""] * self.rules.length
        welcome = f"Fill the row with letters from {self.rules.span}, then press Enter."
        self.say(welcome if self.rules.solvable else f"{welcome} {_NO_SOLVER}")

    def _position(self) -> "Position":
        from mastermind.solver import Position

        return self._known or Position.of(self.rules)

    def _press(self, key: str) -> None:
        match key:
            case keys.ENTER:
                self._submit()
            case keys.UP | keys.DOWN:
                self._cycle(1 if key == keys.DOWN else -1)
            case keys.BACKSPACE:
                self._rub_out()
            case keys.DELETE:
                self._take_out(self._place())
            case "x" | keys.ESCAPE:
                self._clear()
            case " ":
                self._hold(self._place())
            case "r":
                self._fill(self._last_guess())
            case "=":
                self._type(self._last_guess()[self._place()])
            case "t" | keys.TAB:
                self._hint()
            case "u":
                if self._confirmed("u", "give up and see the code"):
                    self._end(False, "You gave up.")
            case _ if key in _COLOUR_OF and _COLOUR_OF[key] in self.rules.letters:
                self._type(_COLOUR_OF[key])
            case _ if not self._move(key):
                raise Refusal(
                    f"{key_name(key)} is not a colour. Use {self.rules.span} or "
                    f"1 to {DIGITS[self.rules.colours - 1]}; ? lists the other keys."
                )

    def _paste(self, text: str) -> None:
        colours = [_COLOUR_OF.get(char, "?") for char in "".join(text.lower().split())]
        if not set(colours) <= set(self.rules.letters):
            raise Refusal(f"Only the colours {self.rules.span} can be pasted.")
        for colour in colours:
            self._type(colour)

    def _click(self, spot: Spot) -> None:
        if spot.row > self.row:
            raise Refusal(f"You have not reached that row. This is guess {self.row + 1}.")
        if spot.place is None:
            raise Refusal("Click a peg, a colour or one of the keys below.")
        again, self.cursor = spot.place == self.cursor, spot.place
        if spot.row < self.row:
            self.entry[spot.place] = self.turns[spot.row].guess[spot.place]
        if spot.right:
            self._hold(spot.place)
        elif spot.row < self.row:
            self._advance(spot.place + 1)
        elif again:
            self._cycle(1)

    def _place(self) -> int:
        """The place under the cursor, or the last one when the cursor is past the end."""
        return min(self.cursor, self.rules.length - 1)

    def _last_guess(self) -> str:
        if not self.turns:
            raise Refusal("There is no earlier row to copy from yet.")
        return self.turns[-1].guess

    def _advance(self, place: int) -> None:
        """Put the cursor on the first place from `place` on that is not held."""
        while place in self.held:
            place += 1
        self.cursor = place

    def _type(self, colour: str) -> None:
        if self.cursor == self.rules.length:
            raise Refusal("That is the end of the row. Enter guesses; Backspace or Left goes back.")
        self.entry[self.cursor] = colour
        self._advance(self.cursor + 1)

    def _cycle(self, step: int) -> None:
        self.cursor = self._place()
        letters, now = self.rules.letters, self.entry[self.cursor]
        index = letters.index(now) + step if now else min(step, 0)
        self.entry[self.cursor] = letters[index % len(letters)]

    def _rub_out(self) -> None:
        """Take out the peg at the cursor, or else the nearest one before it that is not held."""
        for place in range(self._place(), -1, -1):
            if self.entry[place] and (place == self.cursor or place not in self.held):
                self._take_out(place)
                return
        raise Refusal("There is no loose peg to take out before the cursor.")

    def _take_out(self, place: int) -> None:
        if not self.entry[place]:
            raise Refusal("That place is empty already.")
        self.entry[place], self.cursor = "", place
        self.held.discard(place)

    def _clear(self) -> None:
        if not any(self.entry):
            raise Refusal("The row is empty already.")
        self.entry, self.held, self.cursor = [""] * self.rules.length, set(), 0

    def _hold(self, place: int) -> None:
        if not self.entry[place] and not self.turns:
            raise Refusal("There is no peg here to hold. Place one first.")
        self.entry[place] = self.entry[place] or self._last_guess()[place]
        self.held ^= {place}
        self.say(
            f"Peg {place + 1} is {'held for the next rows' if place in self.held else 'free'}."
        )

    def _fill(self, guess: str) -> None:
        self.held = {place for place in self.held if self.entry[place] == guess[place]}
        self.entry, self.cursor = list(guess), 0

    def _submit(self) -> None:
        if empty := self.entry.count(""):
            self.cursor = self.entry.index("")
            raise Refusal(f"The row is not full: it needs {counted(empty, 'more peg')}.")
        turn = score("".join(self.entry), self._code)
        self.turns.append(turn)
        if self.rules.solvable:
            self._known = self._position().after(turn)
            self.counts.append(self._known.count)
        if turn.won:
            hints = f" and {counted(self._hints, 'hint')}" if self._hints else ""
            self._end(True, f"You won in {counted(len(self.turns), 'guess')}{hints}!")
        elif len(self.turns) == self.limit:
            self._end(False, "You are out of guesses.")
        else:
            self.row += 1
            self.entry = [peg if at in self.held else "" for at, peg in enumerate(self.entry)]
            self._advance(0)
            last = " This is your last guess." if self.row + 1 == self.limit else ""
            self.say(f"{turn.black} in the right place, {turn.white} in the wrong place.{last}")

    def _end(self, won: bool, verdict: str) -> None:
        self.cursor = 0
        if not won and self.rules.length <= 20:
            verdict += f" The code was {self._code}."
        self._finish(won, self._code, verdict)

    def _hint(self) -> None:
        if not self.rules.solvable:
            raise Refusal(_NO_SOLVER)
        from mastermind.solver.hint import hint

        guess, reason = hint(self._position(), last=self.row + 1 == self.limit)
        self._hints += list(guess) != self.entry
        self._fill(guess)
        self.say(f"Hint: {guess}. {reason}", "good")
