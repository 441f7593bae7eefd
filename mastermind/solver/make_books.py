"""Search for the stored strategies and write them: `python -m mastermind.solver.make_books`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mastermind.rules import Rules
from mastermind.solver import Position, book, symmetry, tournament
from mastermind.solver.codes import decode
from mastermind.solver.search import EVERY_GUESS, Search


class Recipe(NamedTuple):
    """How one book is made."""

    rules: Rules
    widths: Sequence[int] = (EVERY_GUESS,)
    """The widths at which to search after each first guess."""
    final_widths: Sequence[int] = ()
    """The widths of a second search, which only the best first guess gets."""
    hard: bool = False
    only_opening: str = ""
    """If this is given, the book covers no other first guess, and a tournament writes it."""


RECIPES = [
    Recipe(Rules(2)),
    Recipe(Rules(3)),
    Recipe(Rules(4, 5)),
    Recipe(Rules(4, 5), hard=True),
    Recipe(Rules(4)),
    Recipe(Rules(4), hard=True),
    Recipe(Rules(4, repeats=False)),
    Recipe(Rules(4, 7), [3], [3, 24]),
    Recipe(Rules(4, 8), [3], [3, 24]),
    Recipe(Rules(4, 10, repeats=False), [3, 24]),
    Recipe(Rules(5), [3], [3, 24]),
    Recipe(Rules(5, 8), only_opening="AABCD"),
]

_WORTH_STORING = 13
"""Only the best first guess has smaller groups than this stored. Hints search for the rest."""


def search_after(start: Position, opening: str, widths: Sequence[int]) -> tuple[int, str, str]:
    """The cost of the best strategy that starts with `opening`, and its text, full and short."""
    cost = start.count
    full: book.Book = {(): opening}
    short = full.copy()
    for position in start.outcomes(opening):
        search = Search(
            start.rules, position.guesses, position.codes, position.played, hard=start.hard
        )
        search.run(widths)
        cost += search.cost
        for tree, smallest in ((full, 3), (short, _WORTH_STORING)):
            tree |= {position.turns + later: guess for later, guess in search.strategy(smallest)}
    return cost, book.as_text(full), book.as_text(short)


def make(recipe: Recipe) -> str:
    """The text of a book."""
    rules = recipe.rules
    start = Position.of(rules, hard=recipe.hard)
    text = f"# Guesses needed for all {rules.size} codes. Written by make_books.py.\n"
    if recipe.only_opening:
        cost, tree = tournament.strategy(start, recipe.only_opening, _WORTH_STORING)
        return f"{text}# {recipe.only_opening}: {cost}\n{book.as_text(tree)}"
    codes = (decode(rules, start.codes, index) for index in range(start.count))
    openings = {symmetry.pattern(rules, code) for code in codes}
    ranked = sorted((search_after(start, opening, recipe.widths), opening) for opening in openings)
    if recipe.final_widths:
        best = ranked[0][1]
        ranked[0] = search_after(start, best, recipe.final_widths), best
    for rank, ((cost, full, short), opening) in enumerate(ranked):
        text += f"# {opening}: {cost}\n{short if rank else full}"
    return text


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="BOOK", help="only these, such as 4x6")
    parser.add_argument("--into", type=Path, default=book.FOLDER, help="the folder to write to")
    options = parser.parse_args(argv)
    books = {book.name(recipe.rules, recipe.hard): recipe for recipe in RECIPES}
    if not set(options.names) <= set(books):
        parser.error(f"the books are {', '.join(books)}")
    for name in options.names or books:
        path = options.into / f"{name}.txt"
        path.write_text(make(books[name]), "ascii", newline="\n")
        print(f"Wrote {path}", flush=True)


if __name__ == "__main__":
    main()
