"""Judging guesses by one step: the sizes of the groups into which their replies split the codes."""

import numpy as np

from mastermind.rules import Rules
from mastermind.solver.codes import Codes, Numbers, group_sizes, replies, spread, winning_byte

_FIRST_SAMPLE = 128
_FINALISTS = 128
_THINNING = 4
_BATCH = 2048


def group_costs(rules: Rules, largest: int, scale: float = 1) -> Numbers:
    """Thousandths of the guesses that a group will need in all, for each size up to `largest`.

    A few codes need 2n - 1; many need n log n, which makes this entropy. The curve between is
    fitted to the exact costs of the classic game. In a sample, each code stands for `scale`.
    """
    kinds = winning_byte(rules)
    size = np.arange(largest + 1) * scale
    depth = 1.6 / np.log(kinds + 1) * np.log1p(np.maximum(size - 2, 0) / (1.8 * kinds))
    costs: Numbers = np.rint(1000 * np.maximum(2 * size - 1 + size * depth, 0)).astype(np.intp)
    return costs


def total(costs: Numbers, sizes: Numbers) -> Numbers:
    """The cost of each guess's groups. The last group is the win, which costs nothing more."""
    totals: Numbers = costs.take(sizes[:-1]).sum(axis=0)
    return totals


def shortlist(rules: Rules, pool: Codes, codes: Codes, pairs: int, keep: int) -> Codes:
    """About `keep` promising guesses from `pool` and `codes`, the best first.

    It is a race: many guesses meet a small sample of the codes, the better ones a larger sample,
    and so on. Each round scores about `pairs` pairs.
    """
    count = codes.shape[1]
    size = min(count, _FIRST_SAMPLE)
    entrants = pairs // max(size, winning_byte(rules))
    guesses = np.concatenate([spread(codes, entrants // 3), spread(pool, entrants)], axis=1)
    while True:
        ranking = _rank(rules, guesses, spread(codes, size), count / size)
        if size >= min(count, pairs // _FINALISTS):
            return guesses.take(ranking[:keep], axis=1)
        guesses = guesses.take(ranking[: max(len(ranking) // _THINNING, keep)], axis=1)
        size = min(size * _THINNING, count)


def _rank(rules: Rules, guesses: Codes, sample: Codes, scale: float) -> Numbers:
    costs = group_costs(rules, sample.shape[1], scale)
    totals = []
    for left in range(0, guesses.shape[1], _BATCH):
        sizes = group_sizes(rules, replies(rules, guesses[:, left : left + _BATCH], sample))
        if scale > 1:  # A guess gets no credit for winning just because it is in the sample.
            sizes[0] += sizes[-1]
        totals.append(total(costs, sizes))
    return np.argsort(np.concatenate(totals), kind="stable")
