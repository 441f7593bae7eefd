"""What has been learnt about working around a game's faults."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.spec.board import SEATS, Layout
from harness.spec.failure import Failure
from harness.spec.model import Way


class Substitute(NamedTuple):
    """What is played in place of a map that the game gets wrong."""

    file: bytes
    announced: Layout  # with the size that the game gives its Map
    layout: Layout


@dataclass
class Workarounds:
    maps: dict[Layout, Substitute] = field(default_factory=dict)
    only_map: Substitute | None = None  # the student's own, if the game can play no other
    own_map_was_tried: bool = False
    map_fault: Failure | None = None  # why there are substitutes

    keys: dict[str, str] = field(default_factory=dict)  # what to send in place of h, j, k, l or Q
    keys_in_doubt: bool = False  # A plain step went wrong, so try other keys before the next deal.
    keys_are_known: bool = False  # Other keys have been tried.
    # Keys that went wrong on open floor, for the creator or not. They will elsewhere too.
    bad_keys: set[tuple[bool, str]] = field(default_factory=set)
    # Ways that went wrong, for each size of board. Routes avoid them.
    closed: dict[tuple[int, int], dict[Way, Failure]] = field(default_factory=dict)

    most_players: int = len(SEATS)
    no_more_players: Failure | None = None  # why there cannot be more
    failed_joins: Counter[int] = field(default_factory=Counter)  # in a row, for each seat

    def closed_on(self, layout: Layout) -> dict[Way, Failure]:
        return self.closed.setdefault((layout.rows, layout.cols), {})

    def count_closed(self) -> int:
        return sum(map(len, self.closed.values()))
