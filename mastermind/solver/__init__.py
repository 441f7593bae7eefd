"""The codebreaker. Importing it loads NumPy, so the games put that off until it is needed."""

from collections.abc import Iterable

from mastermind.rules import Rules
from mastermind.solver.position import Contradiction, Position

__all__ = ["Contradiction", "Position", "best_guess"]


def best_guess(
    history: Iterable[tuple[str, int, int]], length: int = 4, colours: int = 6, repeats: bool = True
) -> str:
    """The next guess, after `history`: a `(guess, black, white)` for each guess so far.

    Raises `Contradiction` if no code fits the replies, and ValueError for a malformed history or
    for more codes than the solver handles.
    """
    rules = Rules(length, colours, repeats)
    return Position.of(rules, [rules.as_turn(*turn) for turn in history]).best_guess()
