"""The player guesses."""

from collections.abc import Sequence

from goldchase.terminal import keys
from goldchase.words import counted
from mastermind.game import Game
from mastermind.pages import review, share
from mastermind.pages.page import Page
from mastermind.rules import SOLVER_LIMIT
from mastermind.screen.adviser import Adviser
from mastermind.screen.mode import Board, Button, Click, Drag, Mode, Refusal, Spot, Swatch
from mastermind.screen.row import Row
from mastermind.store import Store
from mastermind.store.contents import Notes, Saved, Series

_NO_SOLVER = f"With more than {SOLVER_LIMIT:,} possible codes there are no hints and no count."
_LONGEST_NAMED = 20
"""A longer code is shown on the board alone."""
_CROSS = "o"

_PLAYING = (
    Button(keys.ENTER, "guess"),
    Button("t", "hint"),
    Button(" ", "hold"),
    Button("r", "repeat"),
    Button("x", "clear"),
    Button("z", "undo"),
    Button(_CROSS, "cross out"),
    Button("k", "count"),
    Button("u", "give up"),
)


class Guessing(Mode):
    help = (
        ("letter, digit", "place that colour: A or 1, B or 2, and so on"),
        ("arrows", "move along the row, or change the colour at the cursor"),
        ("Backspace, Del", "take a peg out; x or Esc clears the row"),
        ("Enter", "make the guess"),
        ("r, =", "copy the last row, or just the peg above the cursor"),
        ("Space", "hold a peg (*), so that it stays for the next rows"),
        ("t, Tab", "put a hint in the row; games with hints are counted apart"),
        ("z", "bring back the row from before a hint, a copy or a clear"),
        ("o, a colour", "cross that colour out, or bring it back"),
        ("u", "give up and see the code"),
        ("v, p", "after a game, review each guess; share a daily game's result"),
        ("mouse", "click or drag a colour or an old peg; click a key to press it"),
        ("right click", "hold a peg, or cross a colour out"),
    )

    def __init__(self, saved: Saved, store: Store) -> None:
        super().__init__(saved.game.kind)
        self.game = saved.game
        self.number = saved.number
        self._saved = saved
        self._store = store
        self._adviser = Adviser(self.game) if self.kind.rules.solvable else None
        self._row = Row(self.kind.rules)
        self._crossed = set(saved.notes.crossed)
        self._replaced: list[Row] = []
        """The rows that a hint, a copy or a clear has replaced since the last guess."""
        self._before_click = self._row
        self._restore(saved.notes)
        self._tally = self._read_tally()
        if self.game.turns and self._adviser:
            self.pause = 0  # The counts follow the first frame, which need not wait for them.
        if self.game.over:
            self._end()
        else:
            self.say(self._welcome())

    def _welcome(self) -> str:
        game, rules = self.game, self.kind.rules
        if game.turns:
            where = f" to the daily game for {game.day}" if game.day else ""
            number = len(game.turns) + 1
            return f"Welcome back{where}. This is guess {number} of {self.kind.limit:,}."
        parts = [
            f"This is the daily game for {game.day}." if game.day else "",
            "Your friend has set the code." if self.kind.source == "friend" else "",
            f"Fill the row with letters from {rules.span}, then press Enter.",
            "Each guess must fit the replies so far." if self.kind.hard else "",
            "" if self._adviser else _NO_SOLVER,
        ]
        return " ".join(filter(None, parts))

    def _restore(self, notes: Notes) -> None:
        if notes.row:
            self._row.pegs = [peg.strip(".") for peg in notes.row]
        self._row.holds = {place: peg for place, peg in enumerate(notes.held) if peg != "."}
        self._row.cursor = [*self._row.pegs, ""].index("")

    def _notes(self) -> Notes:
        row, places = self._row, range(self.kind.rules.length)
        pegs = "".join(peg or "." for peg in row.pegs) if any(row.pegs) else ""
        held = "".join(row.holds.get(place, ".") for place in places) if row.holds else ""
        return Notes(pegs, held, "".join(sorted(self._crossed)))

    def save(self) -> None:
        saved = self._saved._replace(game=self.game, notes=self._notes())
        if self.game.begun and not self._saved.game.over and saved != self._saved:
            self._saved = saved
            self._store.save(saved)
            self._tally = self._read_tally()

    def _read_tally(self) -> str:
        series = Series.of(self.game)
        stats = self._store.contents.statistics(series)
        if not stats.played:
            return ""
        streak = f", streak {stats.streak:,}" if stats.streak > 1 else ""
        return f"{'With hints:' if series.hinted else 'You'} {stats}{streak}"

    def step(self) -> None:
        self.pause = None
        if self._adviser:
            self._adviser.catch_up(self.game)

    def board(self) -> Board:
        game = self.game
        counts = self._adviser.counts if self._adviser and self.pause is None else None
        return Board(
            kind=self.kind,
            turns=game.turns,
            counts=counts,
            entry=() if game.over else self._row.pegs,
            held=self._row.held,
            cursor=self._row.cursor,
            row=max(len(game.turns) - 1, 0) if game.over else len(game.turns),
            over=game.over,
            revealed=game.code if game.over else "",
            palette=True,
            crossed=() if game.over else self._crossed,
            tally=self._tally,
        )

    def buttons(self) -> Sequence[Button]:
        if not self.game.over:
            return _PLAYING
        buttons = [Button("v", "review")] if self.game.turns else []
        return [*buttons, Button("p", "share")] if self.game.day else buttons

    def page_for(self, key: str) -> Page | None:
        match key:
            case "v":
                return self._review()
            case "p":
                return self._share()
        return None

    def _review(self) -> Page:
        if not self.game.over:
            raise Refusal("The review comes when the game is over.")
        if not self.game.turns:
            raise Refusal("There is no guess to review.")
        items = self._adviser.review(self.game) if self._adviser else None
        return review.page(self.game, self.verdict, items)

    def _share(self) -> Page:
        if not (self.game.day and self.game.over):
            raise Refusal("There is a result to share once you finish a daily game; m offers it.")
        return share.page(self.game)

    def press(self, key: str) -> None:
        if self.answering == _CROSS:
            self._cross_out(self._row.colour_of(key))
            return
        match key:
            case keys.ENTER:
                self._submit()
            case keys.UP | keys.DOWN:
                self._row.cycle(1 if key == keys.DOWN else -1, self._crossed)
            case "x" | keys.ESCAPE:
                self._replace_row(self._row.cleared())
            case "z":
                self._undo()
            case " ":
                self._hold(self._row.place)
            case "r":
                self._replace_row(self._row.filled(self._last_guess()))
            case "=":
                self._row.type(self._last_guess()[self._row.place])
            case "t" | keys.TAB:
                self._hint()
            case "o":
                self.ask(key, "Type or click the colour to cross out, or to bring back.")
            case "u":
                if self.confirmed("u", "Press u again to give up and see the code."):
                    self._play(self.game.after_giving_up())
            case _:
                self._row.press(key)

    def paste(self, text: str) -> None:
        self._row.paste(text)

    def click(self, click: Click) -> None:
        target, row, now = click.target, self._row, len(self.game.turns)
        self._before_click = row.copy()
        if isinstance(target, Swatch):
            if click.right or self.answering == _CROSS:
                self._cross_out(target.colour)
            else:
                row.type(target.colour)
        elif target.row > now:
            raise Refusal(f"You have not reached that row. This is guess {now + 1}.")
        elif target.place is None:
            raise Refusal("Click a peg, a colour or one of the keys below.")
        else:
            again, row.cursor = target.place == row.cursor, target.place
            if target.row < now:
                row.type(self.game.turns[target.row].guess[target.place])
            elif again and not click.right:
                row.cycle(1, self._crossed)
            if click.right:
                row.cursor = target.place
                self._hold(target.place)

    def drag(self, drag: Drag) -> None:
        """Take back what the click did, and drop the peg that it picked up."""
        start, end, now, row = drag.start, drag.end, len(self.game.turns), self._before_click
        colour = self._colour_at(start)
        if colour and end and end.row == now and end.place is not None:
            row.put(end.place, colour)
            if "" in row.pegs:
                row.cursor = row.pegs.index("")
        elif colour and isinstance(start, Spot) and start.row == now and start.place is not None:
            row.take_out(start.place)
        else:
            return
        self._row = row
        self.clear_note()

    def _colour_at(self, target: Spot | Swatch) -> str:
        """What was there before the last click; empty if there was no peg."""
        if isinstance(target, Swatch):
            return target.colour
        rows = [*(turn.guess for turn in self.game.turns), self._before_click.pegs]
        if target.place is None or target.row >= len(rows):
            return ""
        return rows[target.row][target.place]

    def _last_guess(self) -> str:
        if not self.game.turns:
            raise Refusal("There is no earlier row to copy from yet.")
        return self.game.turns[-1].guess

    def _replace_row(self, row: Row) -> None:
        if row.pegs != self._row.pegs:
            self._replaced.append(self._row)
        self._row = row

    def _undo(self) -> None:
        if not self._replaced:
            raise Refusal("There is no hint, copy or clear to undo in this row.")
        self._row = self._replaced.pop()

    def _hold(self, place: int) -> None:
        row = self._row
        if not row.pegs[place] and not self.game.turns:
            raise Refusal("There is no peg here to hold. Place one first.")
        if not row.pegs[place]:
            row.pegs[place] = self._last_guess()[place]
            row.holds.pop(place, None)
        state = "held for the next rows" if row.toggle_hold(place) else "free"
        self.say(f"Peg {place + 1} is {state}.")
        self.save()

    def _cross_out(self, colour: str) -> None:
        self._crossed ^= {colour}
        crossed = f"{colour} is crossed out. You can still play it."
        self.say(crossed if colour in self._crossed else f"{colour} is back.")
        self.save()

    def _hint(self) -> None:
        if not self._adviser:
            raise Refusal(_NO_SOLVER)
        guess, reason = self._adviser.hint(self.game)
        self._replace_row(self._row.filled(guess))
        self.game = self.game.after_hint()
        self.save()
        parts = [f"Hint: {guess}."]
        if self._store.contents.show_count:  # The reason would give a hidden count away.
            parts.append(reason)
        if self._replaced and any(self._replaced[-1].pegs):
            parts.append("Press z to have your row back.")
        if len(self._row.held) < len(self._row.holds):
            parts.append("Held pegs return in the next row.")
        self.say(" ".join(parts), "good")

    def _submit(self) -> None:
        guess, earlier = self._row.whole(), [turn.guess for turn in self.game.turns]
        try:
            game = self.game.after_guess(guess)
        except ValueError as objection:
            raise Refusal(str(objection)) from None
        if guess in earlier:
            question = f"That was guess {earlier.index(guess) + 1}. Press Enter again to repeat it."
            if not self.confirmed(keys.ENTER, question):
                return
        self._row, self._replaced = self._row.following(), []
        self._play(game)

    def _play(self, game: Game) -> None:
        """Make a move. It is saved first, so that killing the game cannot take back a guess."""
        self.game = game
        self.save()
        self.step()
        if game.over:
            self._end()
        else:
            turn, last = game.turns[-1], " This is your last guess." if game.on_last_guess else ""
            self.say(f"{turn.black} in the right place, {turn.white} in the wrong place.{last}")

    def _end(self) -> None:
        game, self._row = self.game, Row(self.kind.rules)
        if game.won:
            hints = f" and {counted(len(game.hinted), 'hint')}" if game.hinted else ""
            self._finish(True, f"You won in {counted(len(game.turns), 'guess')}{hints}!")
        else:
            cause = "You gave up." if game.given_up else "You are out of guesses."
            code = f" The code was {game.code}." if len(game.code) <= _LONGEST_NAMED else ""
            self._finish(False, cause + code)

    def _what_next(self) -> str:
        review = "Press v for a review. " if self.game.turns else ""
        if self.game.day:
            return f"{review}Press p to share your result. The next daily game comes at midnight."
        return review + super()._what_next()
