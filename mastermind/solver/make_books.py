"""Search for the stored strategies and write them: `python -m mastermind.solver.make_books`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from mastermind.rules import Rules, score
from mastermind.solver import Position, book, symmetry
from mastermind.solver.codes import decode, every_code
from mastermind.solver.search import EVERY_GUESS, Search

WIDTHS = {
    Rules(2): ([EVERY_GUESS], []),
    Rules(3): ([EVERY_GUESS], []),
    Rules(4): ([EVERY_GUESS], []),
    Rules(4, repeats=False): ([EVERY_GUESS], []),
    Rules(4, 7): ([3], [3, 24]),
    Rules(4, 8): ([3], [3, 24]),
    Rules(4, 10, repeats=False): ([3, 24], []),
    Rules(5): ([3], [3, 24]),
}
"""For each book: the widths of the search after every first guess, and again after the best."""

_WORTH_STORING = 13
"""After a first guess that is not the best, a hint searches smaller groups than this by itself."""


def search_after(rules: Rules, opening: str, widths: Sequence[int]) -> tuple[int, str, str]:
    """The cost of the best strategy that starts with `opening`, and its text, full and short."""
    start = Position.of(rules)
    turns = {score(opening, decode(rules, start.codes, index)) for index in range(start.count)}
    cost = start.count
    full: book.Book = {(): opening}
    short = full.copy()
    for turn in turns:
        if not turn.won:
            search = Search(rules, every_code(rules), start.after(turn).codes, (opening,))
            search.run(widths)
            cost += search.cost
            for tree, smallest in ((full, 3), (short, _WORTH_STORING)):
                tree |= {(turn, *later): guess for later, guess in search.strategy(smallest)}
    return cost, book.as_text(full), book.as_text(short)


def make(rules: Rules) -> str:
    """The text of a book."""
    widths, final_widths = WIDTHS[rules]
    codes = (decode(rules, every_code(rules), index) for index in range(rules.size))
    openings = {symmetry.pattern(rules, code) for code in codes}
    ranked = sorted((search_after(rules, opening, widths), opening) for opening in openings)
    if final_widths:
        best = ranked[0][1]
        ranked[0] = search_after(rules, best, final_widths), best
    text = f"# Guesses needed for all {rules.size} codes. Written by make_books.py.\n"
    for rank, ((cost, full, short), opening) in enumerate(ranked):
        text += f"# {opening}: {cost}\n{short if rank else full}"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="BOOK", help="only these, such as 4x6")
    parser.add_argument("--into", type=Path, default=book.FOLDER, help="the folder to write to")
    options = parser.parse_args()
    books = {book.name(rules): rules for rules in WIDTHS}
    if not set(options.names) <= set(books):
        parser.error(f"the books are {', '.join(books)}")
    for name in options.names or books:
        path = options.into / f"{name}.txt"
        path.write_text(make(books[name]), "ascii", newline="\n")
        print(f"Wrote {path}", flush=True)


if __name__ == "__main__":
    main()
