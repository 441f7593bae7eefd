"""Starting a game, and finding out how to play one that gets the map or the keys wrong.

The trials here press keys and read boards without judging them. The fault that led to a trial has
been reported already.
"""

import re
from contextlib import suppress
from dataclasses import replace

from harness.driver.link import Link
from harness.play.referee import arrivals
from harness.play.referee.core import Referee, Seat
from harness.play.referee.workarounds import Substitute
from harness.spec import mapfile
from harness.spec.board import ANY_GOLD, DIRECTIONS, WALL, Layout, bit, find, masked
from harness.spec.failure import Blocked, Failure, is_slow
from harness.spec.rules import Rule

# In an order that walks round in circles, whether the game takes hjkl or wasd.
TRIAL_KEYS = "hjlkasdwHJLK" + "klhjwdas" + "ljkhdswa" + "jhkl" * 2 + "sawd" * 2
TRIAL_DEALS = 6


def start(referee: Referee, layout: Layout, *, steal: bool, seed: int | None) -> Seat:
    """Start a game in a fresh room: on this layout, or else on whatever the game can play."""
    known = referee.workarounds
    if known.keys_in_doubt:
        known.keys_in_doubt, known.keys_are_known = False, True
        if not _find_keys(referee, start(referee, layout, steal=steal, seed=None)):
            _try_own_map(referee, layout)
    if known.only_map:
        known.maps[layout] = known.only_map
    elif layout not in known.maps and is_slow(known.map_fault):
        _find_substitute(referee, layout)
    if layout not in known.maps:
        referee.open(mapfile.text(layout).encode(), steal=steal, seed=seed)
        try:
            return arrivals.create(referee, layout, steal=steal)
        except Blocked as blocked:
            if not blocked.cause or not _find_another_map(referee, layout, blocked.cause):
                raise
        except Failure as failure:
            if failure.rule is Rule.START:
                known.map_fault = failure
            raise
    file, announced, played = known.maps[layout]
    referee.open(file, steal=steal, seed=seed)
    return arrivals.create(referee, played, steal=steal, announced=announced)


# ---- the map ----


def _find_another_map(referee: Referee, layout: Layout, fault: Failure) -> bool:
    """This fault has stopped a game on our layout. Returns whether there is a map to go on with."""
    if fault.rule is Rule.START:
        referee.workarounds.map_fault = fault
        _find_substitute(referee, layout)
    elif fault.rule is Rule.PLACEMENT and _seldom_places_a_player(referee, layout):
        _try_own_map(referee, layout)
    return layout in referee.workarounds.maps


def _find_substitute(referee: Referee, layout: Layout) -> None:
    """Our map as the game shows it, if it is only misread. Else the student's own map, and failing
    that, whatever board the game has built into it."""
    known, ours = referee.workarounds, mapfile.text(layout).encode()
    board = None if is_slow(known.map_fault) else _survey(referee, ours)
    if board and board.walls == layout.walls:  # at most its rows and columns are swapped
        known.maps[layout] = Substitute(ours, board, layout)
    elif board and abs(board.rows - layout.rows) <= 1 and abs(board.cols - layout.cols) <= 1:
        known.maps[layout] = Substitute(ours, board, replace(board, gold=layout.gold))
    elif own := _own_map(referee):
        known.maps[layout] = own
    elif board:
        known.maps[layout] = Substitute(ours, board, board)


def _try_own_map(referee: Referee, layout: Layout) -> None:
    """A game may read any map, and yet place or move its players by the size of the student's own.
    If it plays well on that one, use no other from now on."""
    known = referee.workarounds
    own = None if known.own_map_was_tried else _own_map(referee)
    known.own_map_was_tried = True
    if own and _moves_every_way(referee, own):
        known.only_map = known.maps[layout] = own
        known.map_fault = referee.fault_on_the_board()
        known.bad_keys.clear()


def _own_map(referee: Referee) -> Substitute | None:
    file = referee.game.own_map
    if not file or not (layout := _survey(referee, file)):
        return None
    if count := re.match(rb"\s*([0-9]{1,6})\s", file):
        layout = replace(layout, gold=int(count[1]))
    return Substitute(file, layout, layout)


def _survey(referee: Referee, file: bytes) -> Layout | None:
    """What the game makes of this map file: one run to learn the size, and one to see the board."""
    with suppress(Failure):
        referee.open(file)
        if size := referee.room.spawn(1, first=True).greeting():
            blank = Layout(*size, bytes(size[0] * size[1]), 0)
            if link := _trial_game(referee, file, blank):
                board = link.last.board
                return replace(blank, walls=masked(board, WALL), gold=len(find(board, ANY_GOLD)))
    return None


def _trial_game(referee: Referee, file: bytes, layout: Layout) -> Link | None:
    """A first player who is waiting for a key, if the game gets that far."""
    referee.open(file)
    with suppress(Failure):
        link = referee.room.spawn(1, first=True)
        if link.handshake(layout) and link.receive():
            arrivals.get_past_title(link)
            return link
    return None


def _seldom_places_a_player(referee: Referee, layout: Layout) -> bool:
    """A game that misses the board only now and then is best left on our maps."""
    if referee.workarounds.own_map_was_tried or not referee.game.own_map:
        return False
    file = mapfile.text(layout).encode()
    games = (_trial_game(referee, file, layout) for _ in range(TRIAL_DEALS))
    placed = sum(bool(link and find(link.last.board, bit(1))) for link in games)
    return placed <= TRIAL_DEALS / 2


def _moves_every_way(referee: Referee, own: Substitute) -> bool:
    """Whether player 1 is placed on this map, and each of the four keys moves them as it should."""
    layout, link = own.layout, _trial_game(referee, own.file, own.layout)
    if not link or len(placed := find(link.last.board, bit(1))) != 1:
        return False
    (square,) = placed
    gold = find(link.last.board, ANY_GOLD)
    inner = {s for s in layout.floor() if not layout.on_edge(s)} - set(gold)
    for direction in DIRECTIONS:
        starts = {each for each in inner if layout.beside(each, direction) in inner}
        if (route := layout.route(square, starts, gold)) is None:
            return False
        for key in route + direction:
            square, record = layout.beside(square, key) or 0, None
            with suppress(Failure):
                record = link.ask(referee.workarounds.keys.get(key, key).encode())
            if not record or not record.board[square] & bit(1):
                return False
    return True


# ---- the keys ----


def _find_keys(referee: Referee, seat: Seat) -> bool:
    """Try keys, and see which way each takes the player. If all four ways turn up, use those keys
    from now on, and return True."""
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
    if len(set(found.values())) < len(DIRECTIONS):
        return False
    if any(direction != key for direction, key in found.items()):
        referee.workarounds.keys |= found
        referee.workarounds.bad_keys.clear()
    return True
