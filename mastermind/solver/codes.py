"""Sets of codes as arrays, and scoring them in bulk.

A set is a uint8 array with a column for each code: `length` rows of letters (A is 0), then
`colours` rows that tally each colour. A reply is one byte, see `reply_byte`.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mastermind.rules import ALPHABET, Rules, Turn, pegs

Codes = NDArray[np.uint8]
Table = NDArray[np.uint8]
Bits = NDArray[np.uint16]
Numbers = NDArray[np.intp]

_BLOCK = 1 << 16
"""Pairs worked on at a time: few enough to stay in the processor's cache."""
_BITS_IN_BYTE = np.array([byte.bit_count() for byte in range(256)], np.uint8)
_BITS_IN_WORD = np.add.outer(_BITS_IN_BYTE, _BITS_IN_BYTE).ravel()
"""How many bits are set in each 16-bit word. NumPy 1 has no `bitwise_count`."""


@lru_cache(maxsize=1)
def every_code(rules: Rules) -> Codes:
    """All the codes, in alphabetical order."""
    codes = np.zeros((rules.length + rules.colours, 1), np.uint8)
    for place in reversed(range(rules.length)):
        tails = [
            codes if rules.repeats else codes.compress(codes[rules.length + colour] == 0, axis=1)
            for colour in range(rules.colours)
        ]
        codes = np.concatenate(tails, axis=1)
        for colour, part in enumerate(np.split(codes, rules.colours, axis=1)):
            part[place] = colour
            part[rules.length + colour] += 1
    codes.flags.writeable = False
    return codes


def encode(rules: Rules, code: str) -> Codes:
    """The set that holds only `code`."""
    column = [*map(ALPHABET.index, code), *map(code.count, rules.letters)]
    return np.array(column, np.uint8)[:, None]


def decode(rules: Rules, codes: Codes, index: int) -> str:
    return "".join([ALPHABET[colour] for colour in codes[: rules.length, index].tolist()])


def spread(codes: Codes, count: int) -> Codes:
    """At most `count` of `codes`, scattered evenly over them. It is the same choice every time."""
    size = codes.shape[1]
    if size <= count:
        return codes
    step = round(size * (math.sqrt(5) - 1) / 2)
    while math.gcd(step, size) > 1:
        step += 1
    chosen: Codes = codes.take(np.arange(count, dtype=np.int64) * step % size, axis=1)
    return chosen


def reply_byte(black: Any, white: Any) -> Any:
    """Number the replies from 0, with a win last. No step overflows a byte up to length 21."""
    total = black + white
    return (total | 1) * ((total + 1) // 2) + black


def winning_byte(rules: Rules) -> int:
    return int(reply_byte(rules.length, 0))


def replies(rules: Rules, guesses: Codes, codes: Codes) -> Table:
    """The reply bytes, with a row for each code and a column for each guess."""
    if codes.shape[1] > guesses.shape[1]:  # Scoring is symmetric, and long rows are quicker.
        return replies(rules, codes, guesses).T
    table = np.empty((codes.shape[1], guesses.shape[1]), np.uint8)
    height = max(_BLOCK // guesses.shape[1], 1)
    for top in range(0, len(table), height):
        for left in range(0, table.shape[1], _BLOCK):
            down, across = slice(top, top + height), slice(left, left + _BLOCK)
            rows = list(zip(guesses[:, None, across], codes[:, down, None], strict=True))
            black, white = pegs(rows[: rules.length], rows[rules.length :], _same, _fewer)
            table[down, across] = reply_byte(black, white)
    return table


def _same(ours: Table, theirs: Table) -> Table:
    same: Table = np.equal(ours, theirs).view(np.uint8)
    return same


def _fewer(row: Table, column: Table) -> Table:
    """NumPy's minimum is up to eight times slower when it has to broadcast along a row."""
    block = column.repeat(row.shape[1], axis=1)
    return np.minimum(block, row, out=block)


def fitting(rules: Rules, codes: Codes, turn: Turn) -> NDArray[np.bool_]:
    """Which of `codes` would have given this turn's reply."""
    row = replies(rules, codes, encode(rules, turn.guess))[0] if codes.size else codes[0]
    fits: NDArray[np.bool_] = row == reply_byte(turn.black, turn.white)
    return fits


def group_sizes(rules: Rules, table: Table) -> Numbers:
    """How many codes give each reply (a row) to each guess (a column)."""
    kinds = winning_byte(rules) + 1
    width = min(max(_BLOCK // len(table), 16), 2048)
    blocks = []
    for left in range(0, table.shape[1], width):
        bins = table[:, left : left + width].astype(np.intp)
        guesses = bins.shape[1]
        bins *= guesses
        bins += np.arange(guesses)
        blocks.append(np.bincount(bins.ravel("K"), minlength=kinds * guesses).reshape(kinds, -1))
    return np.concatenate(blocks, axis=1)


def reply_bits(rules: Rules, table: Table) -> Bits:
    """`table` with each reply as a bit of its own: a layer of 16-bit words for every 16 replies."""
    layers = np.arange(winning_byte(rules) // 16 + 1, dtype=np.uint16)[:, None, None]
    bits: Bits = np.left_shift(table // 16 == layers, table % 16, dtype=np.uint16)
    return bits


def count_replies(bits: Bits) -> Table:
    """How many different replies each guess gets, in some rows of `reply_bits`."""
    counts: Table = _BITS_IN_WORD.take(np.bitwise_or.reduce(bits, axis=1)).sum(0, dtype=np.uint8)
    return counts
