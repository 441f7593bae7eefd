"""The codebreaker. Importing it loads NumPy, so the games put that off until it is needed."""

from collections.abc import Iterable

from mastermind.rules import Rules
from mastermind.solver.position import Contradiction, Position
from mastermind.solver.reviewer import ReviewItem, review_turns

__all__ = ["Contradiction", "Position", "ReviewItem", "best_guess", "review"]

History = Iterable[tuple[str, int, int]]
"""A `(guess, black, white)` for each guess so far."""


def best_guess(
    history: History, length: int = 4, colours: int = 6, repeats: bool = True, *, hard: bool = False
) -> str:
    """The next guess after `history`. In `hard` mode it is one that could be the code.

    Raises `Contradiction` if no code fits the replies, and ValueError for a malformed history or
    for more codes than the solver handles.
    """
    rules = Rules(length, colours, repeats)
    return Position.of(rules, [rules.as_turn(*turn) for turn in history], hard=hard).best_guess()


def review(
    history: History, length: int = 4, colours: int = 6, repeats: bool = True, *, hard: bool = False
) -> list[ReviewItem]:
    """An item for each guess, comparing it with the solver's. The errors are `best_guess`'s."""
    rules = Rules(length, colours, repeats)
    return review_turns(rules, [rules.as_turn(*turn) for turn in history], hard)
