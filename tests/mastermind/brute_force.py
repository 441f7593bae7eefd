"""Mastermind worked out the slow and obvious way. It shares no code with the game."""

from collections import defaultdict
from functools import cache
from itertools import product


@cache
def reply(guess, code):
    """Black and white pegs, found by crossing letters out as a person does."""
    misses = [(ours, theirs) for ours, theirs in zip(guess, code, strict=True) if ours != theirs]
    unused = [theirs for _, theirs in misses]
    for ours, _ in misses:
        if ours in unused:
            unused.remove(ours)
    return len(code) - len(misses), len(misses) - len(unused)


def played(guesses, code):
    """The history of these guesses at `code`."""
    return [(guess, *reply(guess, code)) for guess in guesses]


@cache
def all_codes(length=4, colours=6, repeats=True):
    codes = map("".join, product("ABCDEFGHIJ"[:colours], repeat=length))
    return tuple(code for code in codes if repeats or len(set(code)) == length)


def fitting(codes, history):
    for guess, *pegs in history:
        codes = tuple(code for code in codes if [*reply(guess, code)] == pegs)
    return codes


def groups(guess, codes):
    """The codes that give each reply, other than a win."""
    found = defaultdict(list)
    for code in codes:
        if code != guess:
            found[reply(guess, code)].append(code)
    return {pegs: tuple(group) for pegs, group in found.items()}


def optimum(codes, size, hard=False):
    """The fewest guesses for all of `codes`, by trying every guess: no bounds and no symmetry."""
    return _optimum(codes, tuple(size), hard)


@cache
def _optimum(codes, size, hard):
    if len(codes) <= 2:
        return 2 * len(codes) - 1
    guesses = codes if hard else all_codes(*size)
    splits = {frozenset(groups(guess, codes).values()) for guess in guesses} - {frozenset([codes])}
    return len(codes) + min(sum(_optimum(group, size, hard) for group in split) for split in splits)


def total_guesses(strategy, codes, history=(), guess=None):
    """The guesses that `strategy(history)` takes for all of `codes`. The first may be given."""
    assert len(history) < 10
    guess = guess or strategy(history)
    return len(codes) + sum(
        total_guesses(strategy, group, (*history, (guess, *pegs)))
        for pegs, group in groups(guess, codes).items()
    )
