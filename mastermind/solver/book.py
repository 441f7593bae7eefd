"""Stored strategies, for searches too long to make during a game. `make_books` writes them.

A book is a tree for each pattern of first guess, the best one first. Under a guess, indented by
one more space, stand its replies, each with the guess to make next: ` 1b,0w ADEE`. Above each
tree is the number of guesses that it takes for all the codes: `# AABC: 5625`.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from mastermind.rules import Rules, Turn
from mastermind.solver import symmetry

Book = dict[tuple[Turn, ...], str]
"""The guess to make after each run of turns."""

FOLDER = Path(__file__).with_name("books")


def name(rules: Rules, hard: bool) -> str:
    size = f"{rules.length}x{rules.colours}"
    return size + ("" if rules.repeats else "-no-repeats") + ("-hard" if hard else "")


def as_text(tree: Book) -> str:
    """The lines for one first guess."""
    return "".join(
        f"{' ' * len(turns)}{turns[-1].reply} {guess}\n" if turns else f"{guess}\n"
        for turns, guess in sorted(tree.items())
    )


def _text(rules: Rules, hard: bool) -> str:
    path = FOLDER / f"{name(rules, hard)}.txt"
    return path.read_text("ascii") if path.exists() else ""


@cache
def _load(rules: Rules, hard: bool) -> Book:
    text = _text(rules, hard)
    book: Book = {}
    trail: list[tuple[tuple[Turn, ...], str]] = []
    for indent, black, white, guess in re.findall(r"(?m)^( *)(?:(\d+)b,(\d+)w )?(\w+)$", text):
        del trail[len(indent) :]
        turns = (*trail[-1][0], Turn(trail[-1][1], int(black), int(white))) if trail else ()
        trail.append((turns, guess))
        book.setdefault(turns, guess)
    return book


def look_up(rules: Rules, hard: bool, turns: Sequence[Turn]) -> str | None:
    """The stored guess after `turns`, whichever colours and places the first guess used."""
    if not turns:
        return _load(rules, hard).get(())
    tidying = symmetry.tidying(rules, turns[0].guess)
    tidied = tuple(turn._replace(guess=tidying.apply(rules, turn.guess)) for turn in turns)
    guess = _load(rules, hard).get(tidied)
    return guess and tidying.undo(rules, guess)


def total(rules: Rules, hard: bool, opening: str) -> int | None:
    """The guesses that all the codes take after this first guess, if the book has it."""
    match = re.search(rf"(?m)^# {symmetry.pattern(rules, opening)}: (\d+)$", _text(rules, hard))
    return int(match[1]) if match else None
