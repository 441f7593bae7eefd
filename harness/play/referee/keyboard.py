"""Pressing keys, and following the game wherever they take it."""

from typing import NoReturn

from harness.play.referee import arrivals, departures
from harness.play.referee.core import Referee, Seat
from harness.spec import picture
from harness.spec.board import DIRECTIONS, PLAYERS, bit, masked
from harness.spec.failure import Blocked, Failure, Frozen, WonEarly
from harness.spec.judge import moves
from harness.spec.model import BUMPS, FINDS, PLAIN, Kind, Move
from harness.spec.protocol import Record
from harness.spec.rules import Rule
from harness.spec.script import Step

REPEATS = 5  # of a blocked move, to see whether it brings a notice every time
TOO_EARLY = (
    "The win is the move that leaves the board. Standing on an edge square is not yet a win, and "
    "nor is a move that a wall blocks."
)


# ---- one key ----


def press(referee: Referee, seat: Seat, move: Move) -> None:
    """Press the move's key, and judge the board and counters that follow it."""
    model, steps, is_plain = referee.model, referee.script.steps, move.kind in PLAIN
    if seat.number in model.may_carry and move.kind is Kind.EDGE:
        raise Blocked("The rules leave open whether gold that stays on show is worth anything.")
    step = Step(seat.number, move.key, move.source, is_plain)
    if move.key != "." or steps[-1] != step:  # A long wait is listed as one look.
        steps.append(step)
    referee.set_actor(seat.link)
    notices, record = seat.judged.notices, _ask(referee, seat, move)
    # Under the strict rules a winner plays on, and the win is judged like any other move.
    if not is_plain and move.kind is Kind.WIN and not (record and referee.strict):
        departures.win(referee, seat, move, answered=record is not None)
    elif record is None:
        _ended(referee, seat, move)
    elif not _judge(referee, seat, move, record):
        return
    elif move.kind in FINDS:
        _expect_to_play_on(referee, seat, move)
    elif move.kind in BUMPS:
        way = model.way(move)
        if way not in model.refused or move.kind is Kind.EDGE:  # Gold may have opened an edge.
            _expect_to_play_on(referee, seat, move)
        if record.notices == notices:
            model.refused.add(way)


def _expect_to_play_on(referee: Referee, seat: Seat, move: Move) -> None:
    """A faulty game may have exited at this move. Its last record looks like any other, so it takes
    another key to tell."""
    if referee.strict:
        return
    idle = referee.model.plan(seat.number, ".")
    record = _ask(referee, seat, idle)
    if record is None:
        _ended(referee, seat, move)
    _judge(referee, seat, idle, record)


def _ask(referee: Referee, seat: Seat, move: Move) -> Record | None:
    seat.link.send(referee.workarounds.keys.get(move.key, move.key).encode())
    try:
        # A winner may exit without waiting for the key that it has asked for.
        record = seat.link.receive(alone=move.target is not None)
    except Failure as failure:
        if move.kind is Kind.WIN and departures.crashed_after_winning(referee, seat, failure):
            return None
        failure.message = f"{moves.describe(referee.model, move)}. {failure.message}"
        _stop(referee, move, failure)
    if referee.film and (move.key != "." or seat.link.last != seat.judged):
        referee.add_frame(f"{moves.describe(referee.model, move)}.", seat.link)
    return record


# ---- a key that ends or hangs the game ----


def _ended(referee: Referee, seat: Seat, move: Move) -> NoReturn:
    """The game has ended at a key that is no win."""
    deed = moves.describe(referee.model, move)
    _catch_early_win(referee, seat, move, answered=False)
    if move.kind is Kind.GOLD and referee.model.layout.on_edge(move.target or 0):
        raise Blocked(f"{deed}, and the game ended, which may have been meant as a win.")
    failure = referee.ended(seat, f"{deed}, and the game ended.")
    if _may_be_a_win(referee, move) and moves.at_edge(referee.model, move):
        failure.rule = Rule.WIN
    _blame_escape(referee, seat, move, failure)
    _stop(referee, move, failure)


def _blame_escape(referee: Referee, seat: Seat, move: Move, failure: Failure) -> None:
    """If a player without the real gold has got out, was it the edge or some other gold that let
    them? That is certain only if the same way was tried before any gold was found."""
    model = referee.model
    if move.kind is Kind.EDGE and model.gold_was_found and model.way(move) not in model.refused:
        failure.rule = Rule.NO_FALSE_WIN if departures.has_posted(seat) else Rule.EDGES
        failure.doubtful = True


def _stop(referee: Referee, move: Move, failure: Failure) -> NoReturn:
    """Report a key that ended or hung the game."""
    # Another player may be the cause, with a signal or a stray write.
    in_company = len(referee.seats) > 1 and not isinstance(failure, Frozen)
    failure.doubtful |= in_company and move.kind in (Kind.IDLE, Kind.STEP)
    # At an edge, a wrong test of the bounds may be the cause as well as what is on the square.
    failure.doubtful |= move.kind in (*FINDS, Kind.MEET) and moves.at_edge(referee.model, move)
    failure.rule = failure.rule or moves.rule_of(referee.model, move)
    if failure.rule is Rule.NO_FALSE_WIN:
        failure.hint = ""
    if move.kind not in FINDS and not isinstance(failure, Frozen):
        _close_way(referee, move, failure)
    referee.stop(failure)


def _close_way(referee: Referee, move: Move, fault: Failure) -> None:
    """Keep routes off this way, unless the fault lay with who stood there or what they carried."""
    if fault.rule not in (Rule.SHARING, Rule.NO_FALSE_WIN):
        referee.workarounds.closed_on(referee.model.layout)[referee.model.way(move)] = fault


def _may_be_a_win(referee: Referee, move: Move) -> bool:
    """Whether a game might take this move, which is no win, for one."""
    model = referee.model
    # A step into a corner that goes wrong is more likely an off-by-one than an early win.
    in_corner = move.kind is Kind.STEP and len(model.layout.ways_off(move.target or 0)) > 1
    is_plain = move.kind in PLAIN and not in_corner
    return is_plain and model.carrier == move.player and not referee.strict


def _catch_early_win(referee: Referee, seat: Seat, move: Move, *, answered: bool) -> None:
    """If the player with the real gold has gone with a notice, take it as their win."""
    model = referee.model
    if not _may_be_a_win(referee, move) or not departures.has_posted(seat):
        return
    message = f"{moves.describe(model, move)}, and won without having stepped off the board."
    fault = Failure(message, Rule.WIN, fatal=False, hint=TOO_EARLY)
    referee.report(fault)
    departures.win(referee, seat, move, answered=answered)
    raise WonEarly(message, fault)


# ---- judging the answer to a key ----


def _judge(referee: Referee, seat: Seat, move: Move, record: Record) -> bool:
    """Judge the record that answered a move, and bring the model up to date. Returns whether the
    board was right."""
    model, before, events = referee.model, seat.judged, seat.link.events
    made, fault = move, None
    if record.board != model.after(move):
        followed, fault = moves.board_after(model, move, record.board, referee.strict)
        if fault:
            _follow(referee, seat, move, followed, fault)
            record = seat.link.last
        assert followed, "a fault that cannot be followed is fatal"
        made = followed
    moved, is_plain = made.source != made.target, move.kind in PLAIN
    is_sound = not fault and not (moved and referee.catch_wiping(seat, record.board))
    if referee.watches_locks:
        # Somebody else may have had a hand in a wrong board, but not in a step with no lock at all.
        is_clear = is_sound or (moved and not events.has_locked)
        referee.judge_locks(seat.link, move, record.board if is_clear else None, Rule.LOCK_MOVES)
    if not is_plain and move.kind is Kind.ROUND:
        arrivals.judge_deal(referee, record.board, Rule.ROUNDS)
    stale, seat.stale_screens = events.stale > seat.stale_screens, events.stale
    if moved and (stale or record.draws == before.draws):
        _judge_drawing(referee, seat, made, record)
    if record.notices != before.notices or not is_plain:
        _judge_notices(referee, seat, made, record.notices - before.notices)
    elif moved:
        seat.step_notices = ()
    model.commit(made, record.board)
    if fault:
        model.adopt(record.board)
    referee.judge_counters(seat, move)
    return not fault


def _judge_drawing(referee: Referee, seat: Seat, move: Move, record: Record) -> None:
    """The player has moved, and the map was drawn too early or not at all."""
    if move.kind is not Kind.WIN and not _draws_later(referee, seat):
        referee.report(moves.not_drawn(referee.model, move, record.draws > seat.judged.draws))


def _judge_notices(referee: Referee, seat: Seat, move: Move, count: int) -> None:
    """This many notices have come with the move."""
    model, texts = referee.model, seat.link.events.notices
    if not count and move.kind in (*FINDS, Kind.WIN):
        referee.report(moves.not_announced(model, move))
    if move.source in model.found or move.target in model.found:
        seat.step_notices = ()  # Gold that stays on show may be announced again.
    elif move.kind in BUMPS:
        if _is_loud(referee, seat, move):
            referee.report(moves.not_silent(model, move))
    elif count != 1 or not texts:
        seat.step_notices = ()
    elif move.kind is Kind.STEP:
        seat.step_notices = (*seat.step_notices[-1:], texts[-1])
    elif move.kind in FINDS and seat.step_notices == (texts[-1], texts[-1]):
        referee.report(moves.no_news(model, move, texts[-1]))


def _is_loud(referee: Referee, seat: Seat, move: Move) -> bool:
    """Whether the notice that came with a blocked move was caused by it. Among others a notice may
    come at any time, so there the move is made again."""
    if not referee.joins:
        return True
    if referee.strict or moves.rule_of(referee.model, move) in referee.noted:
        return False
    for _ in range(REPEATS):
        before = seat.link.last
        after = referee.peek(seat, moves.rule_of(referee.model, move), move.key)
        if after is None:
            _ended(referee, seat, move)
        if after.notices == before.notices:
            return False
    return True


def _draws_later(referee: Referee, seat: Seat) -> bool:
    """Whether a thread, a timer or a daemon of the game sees to the drawing."""
    if referee.strict or Rule.DRAW in referee.noted:
        return False
    referee.settle()
    if not referee.has_daemon and referee.room.asleep():
        return False
    link, draws = seat.link, seat.link.last.draws
    return referee.eventually(lambda: referee.peek(seat, Rule.DRAW) and link.last.draws > draws)


def _follow(referee: Referee, seat: Seat, move: Move, made: Move | None, fault: Failure) -> None:
    """Find out what lies behind a wrong board, report it, and learn to work around it."""
    model, known = referee.model, referee.workarounds
    if referee.strict:
        referee.report(fault)
        return
    rule = fault.rule
    if referee.peek(seat, rule) is None:  # the wrong board was its last record
        _ended(referee, seat, move)
    if moves.whereabouts(model, move, seat.link.last.board) is None:
        _catch_early_win(referee, seat, move, answered=True)
        _blame_escape(referee, seat, move, fault)
    if rule is not Rule.SHARING:
        referee.expect_one_board(seat, Rule.SHARED_BOARD)
    if made != move and move.key in DIRECTIONS:
        key = move.player == model.creator, move.key
        if rule is Rule.MOVE:
            known.bad_keys.add(key)
            # The game may move on other keys. It takes a fresh deal to find out.
            known.keys_in_doubt = not known.keys_are_known
            fault.fatal |= known.keys_in_doubt
        elif key in known.bad_keys and move.kind in (Kind.STEP, Kind.GOLD, Kind.FOOL):
            fault.rule = Rule.MOVE
        if not known.keys_in_doubt:
            _close_way(referee, move, fault)
    elif rule is Rule.NO_FALSE_WIN and made:
        fault.rule = Rule.EDGES
    referee.report(fault)


# ---- many keys ----


def type_text(referee: Referee, seat: Seat, text: str, rule: Rule | None = None) -> None:
    """Type keys that should leave the board alone, such as a message."""
    model, deed = referee.model, f"Player {seat.number} typed {text!r}"
    referee.script.steps.append(Step(seat.number, ascii(text)))
    with referee.blaming(rule, deed):
        records = [seat.link.ask(bytes([byte])) for byte in text.encode()]
    seat.excuse_stale_screens()
    referee.add_frame(f"{deed}.", seat.link)
    referee.expect_survivors(deed, rule)
    for record in records:
        if record is None:
            referee.stop(referee.ended(seat, f"{deed}, and the game ended."), rule)
        if record.board != model.board:
            boards = picture.compare(model.layout, model.board, record.board)
            referee.stop(Failure(f"{deed}, and the board changed.", boards=boards), rule)
    referee.judge_counters(seat, Move(Kind.IDLE, seat.number, text, None, None), free_draws=True)


def press_at_once(referee: Referee, courses: dict[Seat, tuple[str, int]]) -> None:
    """Hand every player all their keys at once, and judge that each ends on the given square."""
    model, witness, known = referee.model, referee.seats[0], referee.workarounds
    for seat, (keys, _) in courses.items():
        seat.link.send(keys.translate(str.maketrans(known.keys)).encode())
    length = max(len(keys) for keys, _ in courses.values())
    with referee.blaming(None):
        for seat in [*courses] * length:
            if seat.link.receive(alone=False) is None:
                raise seat.link.failure("ended while everyone was moving")
    referee.peek(witness)
    board = witness.link.last.board
    deed = f"{len(courses)} players each pressed {length} keys at once"
    referee.add_frame(f"{deed}.", witness.link)
    expected = bytearray(masked(model.board, ~PLAYERS))
    for square in model.found:  # Found gold may vanish when its finder steps off.
        expected[square] &= board[square]
    for seat, (_, square) in courses.items():
        expected[square] |= bit(seat.number)
        model.squares[seat.number] = square
    model.board = bytes(expected)
    if board != model.board:
        boards = picture.compare(model.layout, model.board, board)
        referee.stop(Failure(f"{deed}; the board is wrong.", boards=boards))
