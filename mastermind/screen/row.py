"""The row of pegs that the player is editing."""

from collections.abc import Collection

from goldchase.terminal import keys
from goldchase.words import counted
from mastermind.rules import ALPHABET, Rules
from mastermind.screen.mode import Refusal, key_name, moved

_DIGITS = "1234567890"
_COLOUR_OF = dict(zip(ALPHABET.lower() + _DIGITS, ALPHABET * 2, strict=True))


class Row:
    """A hold outlasts a hint or a copy that covers it: the held peg is back in the next row."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.pegs = [""] * rules.length
        """An empty place is an empty string."""
        self.holds: dict[int, str] = {}
        """The colour that is held at each place."""
        self.cursor = 0
        """It may be one past the last place."""

    def copy(self) -> "Row":
        row = Row(self.rules)
        row.pegs, row.holds, row.cursor = self.pegs.copy(), self.holds.copy(), self.cursor
        return row

    def following(self) -> "Row":
        """The next row, which starts with the pegs that are held."""
        row = Row(self.rules)
        row.holds = self.holds.copy()
        for place, colour in self.holds.items():
            row.pegs[place] = colour
        row.advance(0)
        return row

    @property
    def place(self) -> int:
        """The place under the cursor, or the last one when the cursor is past the end."""
        return min(self.cursor, self.rules.length - 1)

    @property
    def held(self) -> set[int]:
        """The places whose held peg is in view."""
        return set(filter(self._is_held, self.holds))

    def _is_held(self, place: int) -> bool:
        return place in self.holds and self.holds[place] == self.pegs[place]

    def colour_of(self, key: str) -> str:
        """The colour that a key in lower case stands for."""
        if key not in _COLOUR_OF or _COLOUR_OF[key] not in self.rules.letters:
            raise Refusal(
                f"{key_name(key)} is not a colour. Use {self.rules.span} or "
                f"1 to {_DIGITS[self.rules.colours - 1]}; ? lists the other keys."
            )
        return _COLOUR_OF[key]

    def press(self, key: str) -> None:
        """Act on a key that types, erases or moves."""
        if key == keys.BACKSPACE:
            self._rub_out()
        elif key == keys.DELETE:
            self.take_out(self.place)
        elif (cursor := moved(key, self.cursor, self.rules.length)) is not None:
            self.cursor = cursor
        else:
            self.type(self.colour_of(key))

    def paste(self, text: str) -> None:
        colours = [_COLOUR_OF.get(char, "?") for char in "".join(text.lower().split())]
        if not set(colours) <= set(self.rules.letters):
            raise Refusal(f"Only the colours {self.rules.span} can be pasted.")
        for colour in colours:
            self.type(colour)

    def advance(self, place: int) -> None:
        """Put the cursor on the first place from `place` on that is not held."""
        while self._is_held(place):
            place += 1
        self.cursor = place

    def put(self, place: int, colour: str) -> None:
        """Set one peg. If the place is held, it now holds this colour."""
        if self._is_held(place):
            self.holds[place] = colour
        self.pegs[place] = colour
        self.advance(place + 1)

    def type(self, colour: str) -> None:
        if self.cursor == self.rules.length:
            raise Refusal("That is the end of the row. Press Enter, or go back with Backspace.")
        self.put(self.cursor, colour)

    def cycle(self, step: int, skipped: Collection[str]) -> None:
        """Change the peg at the cursor to the next colour, or with a `step` of -1 the previous."""
        place, letters = self.place, self.rules.letters[::step]
        start = letters.index(self.pegs[place]) + 1 if self.pegs[place] else 0
        order = letters[start:] + letters[:start]
        self.put(place, next((colour for colour in order if colour not in skipped), order[0]))
        self.cursor = place

    def _rub_out(self) -> None:
        """Take out the peg at the cursor, or else the nearest one before it that is not held."""
        for place in range(self.place, -1, -1):
            if self.pegs[place] and (place == self.cursor or not self._is_held(place)):
                self.take_out(place)
                return
        raise Refusal("There is no loose peg to take out before the cursor.")

    def take_out(self, place: int) -> None:
        if not self.pegs[place]:
            raise Refusal("That place is empty already.")
        if self._is_held(place):
            del self.holds[place]
        self.pegs[place], self.cursor = "", place

    def toggle_hold(self, place: int) -> bool:
        """Hold or free the peg at `place`. Returns whether it is now held."""
        if self._is_held(place):
            del self.holds[place]
        else:
            self.holds[place] = self.pegs[place]
        return place in self.holds

    def cleared(self) -> "Row":
        if not any(self.pegs):
            raise Refusal("The row is empty already.")
        return Row(self.rules)

    def filled(self, guess: str) -> "Row":
        row = self.copy()
        row.pegs, row.cursor = list(guess), 0
        return row

    def whole(self) -> str:
        """The row as a guess. If there is an empty place, the cursor goes to it instead."""
        if empty := self.pegs.count(""):
            self.cursor = self.pegs.index("")
            raise Refusal(f"The row is not full: it needs {counted(empty, 'more peg')}.")
        return "".join(self.pegs)
