"""A second person sets the code. Its pegs are covered as they are placed."""

from collections.abc import Sequence

from goldchase.terminal import keys
from mastermind.game import Kind
from mastermind.screen.mode import Board, Button, Click, Mode, Refusal, Swatch
from mastermind.screen.row import Row


class Setting(Mode):
    help = (
        ("letter, digit", "place that colour, covered: A or 1, B or 2, and so on"),
        ("Left, Right", "move along the row"),
        ("Backspace, Del", "take a peg out; x or Esc clears the row"),
        ("Enter", "set the code, and hand over to the guesser"),
    )

    def __init__(self, kind: Kind) -> None:
        super().__init__(kind)
        self.code = ""
        """Empty until it has been set."""
        self._row = Row(kind.rules)
        self.clear_note()

    def clear_note(self) -> None:
        self.say(f"Guesser, look away. Friend, type a code of {self.kind.rules}, then press Enter.")

    def board(self) -> Board:
        covered = [peg and "?" for peg in self._row.pegs]
        return Board(self.kind, entry=covered, cursor=self._row.cursor, palette=True)

    def buttons(self) -> Sequence[Button]:
        return Button(keys.ENTER, "set the code"), Button("x", "clear")

    def press(self, key: str) -> None:
        if key == keys.ENTER:
            try:
                self.code = self.kind.rules.as_code(self._row.whole())
            except ValueError as error:
                self._row = self._row.cleared()
                raise Refusal(f"Try again: {error}.") from None
        elif key in ("x", keys.ESCAPE):
            self._row = self._row.cleared()
        else:
            self._row.press(key)

    def paste(self, text: str) -> None:
        self._row.paste(text)

    def click(self, click: Click) -> None:
        if not isinstance(click.target, Swatch):
            raise Refusal("Type the code, or click its colours.")
        self._row.type(click.target.colour)
