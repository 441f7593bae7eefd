"""What the solver has to say about the game on the screen: counts, hints and the review."""

from typing import TYPE_CHECKING

from mastermind.game import Game
from mastermind.screen import warm_up

if TYPE_CHECKING:
    from mastermind.solver import Position, ReviewItem


class Adviser:
    """Follows one game, whose rules must be `solvable`. The solver is loaded when first needed."""

    def __init__(self, game: Game) -> None:
        self.counts = [game.kind.rules.size]
        """The codes possible at the start, and after each turn that `catch_up` has seen."""
        self._position: Position | None = None
        self._review: list[ReviewItem] | None = None

    def catch_up(self, game: Game) -> "Position":
        warm_up.wait()
        from mastermind.solver import Position

        self._position = self._position or Position.of(game.kind.rules, hard=game.kind.hard)
        for turn in game.turns[len(self.counts) - 1 :]:
            self._position = self._position.after(turn)
            self.counts.append(self._position.count)
        return self._position

    def hint(self, game: Game) -> tuple[str, str]:
        """A guess, and why it is good."""
        position = self.catch_up(game)
        from mastermind.solver.hint import hint

        return hint(position, last=game.on_last_guess)

    def review(self, game: Game) -> "list[ReviewItem]":
        """The review of a game that is over."""
        warm_up.wait()
        from mastermind.solver.reviewer import review_turns

        self._review = self._review or review_turns(game.kind.rules, game.turns, game.kind.hard)
        return self._review
