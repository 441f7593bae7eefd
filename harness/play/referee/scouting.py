"""Starting a game, and finding out how to play one that gets the map or the keys wrong."""

import re
from contextlib import suppress
from dataclasses import replace

from harness.play.referee import arrivals
from harness.play.referee.core import Referee, Seat
from harness.play.referee.workarounds import Substitute
from harness.spec import mapfile
from harness.spec.board import ANY_GOLD, DIRECTIONS, WALL, Layout, bit, find, masked
from harness.spec.failure import Blocked, Failure, is_slow
from harness.spec.rules import Rule

# In an order that walks round in circles, whether the game takes hjkl or wasd.
TRIAL_KEYS = "hjlkasdwHJLK" + "klhjwdas" + "ljkhdswa" + "jhkl" * 2 + "sawd" * 2


def start(referee: Referee, layout: Layout, *, steal: bool, seed: int | None) -> Seat:
    """Start a game in a fresh room: on this layout, or else on whatever the game can play."""
    known = referee.workarounds
    if known.keys_in_doubt:
        known.keys_in_doubt, known.keys_are_known = False, True
        _find_keys(referee, start(referee, layout, steal=steal, seed=None))
    if layout not in known.maps and is_slow(known.map_fault):
        _find_substitute(referee, layout)
    if layout not in known.maps:
        referee.open(mapfile.text(layout).encode(), steal=steal, seed=seed)
        try:
            return arrivals.create(referee, layout, steal=steal)
        except (Failure, Blocked) as stop:
            fault = stop.cause if isinstance(stop, Blocked) else stop
            if not fault or fault.rule is not Rule.START:
                raise
            known.map_fault = fault
            if fault is stop or not _find_substitute(referee, layout):
                raise
    file, announced, played = known.maps[layout]
    referee.open(file, steal=steal, seed=seed)
    return arrivals.create(referee, played, steal=steal, announced=announced)


def _find_substitute(referee: Referee, layout: Layout) -> bool:
    """Our map as the game shows it, if it is only misread. Else the student's own map, and failing
    that, whatever board the game has built into it."""
    known, ours, own = referee.workarounds, mapfile.text(layout).encode(), referee.game.own_map
    board = None if is_slow(known.map_fault) else _survey(referee, ours)
    if board and board.walls == layout.walls:  # at most its rows and columns are swapped
        known.maps[layout] = Substitute(ours, board, layout)
    elif board and abs(board.rows - layout.rows) <= 1 and abs(board.cols - layout.cols) <= 1:
        known.maps[layout] = Substitute(ours, board, replace(board, gold=layout.gold))
    elif own and (theirs := _survey(referee, own)):
        count = re.match(rb"\s*([0-9]{1,6})\s", own)
        theirs = replace(theirs, gold=int(count[1])) if count else theirs
        known.maps[layout] = Substitute(own, theirs, theirs)
    elif board:
        known.maps[layout] = Substitute(ours, board, board)
    return layout in known.maps


def _survey(referee: Referee, file: bytes) -> Layout | None:
    """What the game makes of this map file: one run to learn the size, and one to see the board."""
    with suppress(Failure):
        referee.open(file)
        if size := referee.room.spawn(1, first=True).greeting():
            blank = Layout(*size, bytes(size[0] * size[1]), 0)
            referee.open(file)
            link = referee.room.spawn(1, first=True)
            if link.handshake(blank) and (record := link.receive()):
                gold = len(find(record.board, ANY_GOLD))
                return replace(blank, walls=masked(record.board, WALL), gold=gold)
    return None


def _find_keys(referee: Referee, seat: Seat) -> None:
    """Try keys, and see which way each takes the player. Use them if all four ways turn up."""
    layout, found = referee.model.layout, dict[str, str]()
    square = referee.model.squares[seat.number]
    with suppress(Failure):
        for key in TRIAL_KEYS:
            before = set(find(seat.link.last.board, bit(seat.number)))
            if len(found) == len(DIRECTIONS) or not (record := seat.link.ask(key.encode())):
                break
            for target in set(find(record.board, bit(seat.number))) - before:
                for direction in DIRECTIONS:
                    if layout.beside(square, direction) == target:
                        found.setdefault(direction, key)
                square = target
    if len(set(found.values())) == len(DIRECTIONS) and any(k != v for k, v in found.items()):
        referee.workarounds.keys |= found
        referee.workarounds.bad_keys.clear()
