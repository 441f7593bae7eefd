"""Pressing keys, and following the game wherever they take it."""

from harness.play.referee import arrivals, departures
from harness.play.referee.core import Referee, Seat
from harness.spec import picture
from harness.spec.board import DIRECTIONS, PLAYERS, bit, masked
from harness.spec.failure import Blocked, Failure, Frozen, WonEarly
from harness.spec.judge import moves
from harness.spec.model import Kind, Move
from harness.spec.protocol import Record
from harness.spec.rules import Rule
from harness.spec.script import Step

# After these a faulty game may exit, and its last record would pass for an answer.
RISKY = {Kind.EDGE, Kind.WALL, Kind.FOOL, Kind.GOLD}
PLAIN = {Kind.IDLE, Kind.WALL, Kind.EDGE, Kind.STEP, Kind.MEET}

TOO_EARLY = (
    "The win is the move that leaves the board. Standing on an edge square is not yet a win, and "
    "nor is a move that a wall blocks."
)


def press(referee: Referee, seat: Seat, key: str) -> None:
    """Press a key, and judge the board and counters that follow it."""
    model, link, steps = referee.model, seat.link, referee.script.steps
    move = model.plan(seat.number, key)
    if move.kind is Kind.EDGE and seat.number in model.may_carry:
        raise Blocked("The rules leave open whether gold that stays on show is worth anything.")
    step = Step(seat.number, key, move.source, move.kind in PLAIN)
    if key != "." or steps[-1] != step:  # a long wait is listed as one look
        steps.append(step)
    referee.begin_deed(link)
    is_risky = move.kind in RISKY and not referee.strict
    if move.kind is Kind.WALL and model.way(move) in model.refused:
        is_risky = False
    record = _ask(referee, seat, move)
    if move.kind is Kind.WIN and not (record and referee.strict):
        departures.win(referee, seat, move, answered=record is not None)
        return
    if record is None:
        _ended(referee, seat, move)
    elif _judge(referee, seat, move, record) and is_risky:
        idle = model.plan(seat.number, ".")
        if _ask(referee, seat, idle) is None:
            _ended(referee, seat, move)
        _judge(referee, seat, idle, link.last)


def _ask(referee: Referee, seat: Seat, move: Move) -> Record | None:
    try:
        record = seat.link.ask(referee.workarounds.keys.get(move.key, move.key).encode())
    except Failure as failure:
        if move.kind is Kind.WIN and departures.crashed_after_winning(referee, seat, failure):
            return None
        failure.message = f"{moves.describe(referee.model, move)}. {failure.message}"
        _stop(referee, move, failure)
    if referee.film and (move.key != "." or seat.link.last != seat.judged):
        referee.record(f"{moves.describe(referee.model, move)}.", seat.link)
    return record


def _ended(referee: Referee, seat: Seat, move: Move) -> None:
    """The game has ended at a key that is no win."""
    deed = moves.describe(referee.model, move)
    _catch_early_win(referee, seat, move, answered=False)
    if move.kind is Kind.GOLD and referee.model.layout.on_edge(move.target or 0):
        raise Blocked(f"{deed}, and the game ended, which may have been meant as a win.")
    failure = referee.ended(seat, f"{deed}, and the game ended.")
    if _may_be_a_win(referee, move) and moves.at_edge(referee.model, move):
        failure.rule = Rule.WIN
    _weigh_escape(referee, seat, move, failure)
    _stop(referee, move, failure)


def _weigh_escape(referee: Referee, seat: Seat, move: Move, failure: Failure) -> None:
    """If a player without the real gold has got out, was it the edge or some other gold that let
    them? That is certain only if the same way was tried before any gold was found."""
    model = referee.model
    if move.kind is Kind.EDGE and model.gold_was_found and model.way(move) not in model.refused:
        failure.rule = Rule.NO_FALSE_WIN if departures.has_posted(seat) else Rule.EDGES
        failure.doubtful = True


def _stop(referee: Referee, move: Move, failure: Failure) -> None:
    """Report a key that ended or hung the game. Among others, one of them may be the cause."""
    in_company = len(referee.seats) > 1 and not isinstance(failure, Frozen)
    failure.doubtful |= in_company and move.kind in (Kind.IDLE, Kind.STEP)
    # At an edge, a wrong test of the bounds may be the cause as well as the gold.
    failure.doubtful |= move.kind in (Kind.FOOL, Kind.GOLD) and moves.at_edge(referee.model, move)
    failure.rule = failure.rule or moves.rule_of(referee.model, move)
    if failure.rule is Rule.NO_FALSE_WIN:
        failure.hint = ""
    if move.kind not in (Kind.FOOL, Kind.GOLD) and not isinstance(failure, Frozen):
        _close(referee, move, failure)
    referee.stop(failure)


def _close(referee: Referee, move: Move, fault: Failure) -> None:
    if fault.rule not in (Rule.SHARING, Rule.NO_FALSE_WIN):
        referee.workarounds.closed_on(referee.model.layout)[referee.model.way(move)] = fault


def _may_be_a_win(referee: Referee, move: Move) -> bool:
    """Whether a game might take this move, which is no win, for one."""
    model = referee.model
    # A slip in a test of the edge shows in a corner, and there it stops other players as well.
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


def _judge(referee: Referee, seat: Seat, move: Move, record: Record) -> bool:
    """Returns whether the board was right."""
    model, link = referee.model, seat.link
    made, fault = moves.board_after(model, move, record.board, referee.strict)
    if fault:
        _follow(referee, seat, move, made, fault)
        record = link.last
    assert made, "a fault that cannot be followed is fatal"
    is_sound = not fault and (
        move.source == move.target or not referee.catch_wiping(seat, record.board)
    )
    referee.judge_locks(link, move, record.board if is_sound else None, Rule.LOCK_MOVES)
    if move.kind is Kind.ROUND:
        arrivals.judge_deal(referee, record.board, Rule.ROUNDS)
    stale = seat.shows_stale_screen()
    alone = not referee.joins
    wrong = list(moves.classic_counters(model, made, seat.judged, record, alone=alone, stale=stale))
    if wrong and any(each.rule is Rule.DRAW for each in wrong) and _draws_later(referee, seat):
        wrong = [each for each in wrong if each.rule is not Rule.DRAW]
    if made.kind in (Kind.STEP, Kind.FOOL, Kind.GOLD):
        wrong += _judge_news(referee, seat, made, record)
    for each in wrong:
        referee.report(each)
    if move.kind in (Kind.EDGE, Kind.WALL) and not wrong:
        model.refused.add(model.way(move))
    model.commit(made, record.board)
    if fault:
        model.adopt(record.board)
    referee.judge_counters(seat, move)
    return not fault


def _judge_news(referee: Referee, seat: Seat, move: Move, record: Record) -> list[Failure]:
    """A notice that comes at every step says nothing about gold."""
    model, notices = referee.model, record.notices - seat.judged.notices
    texts = seat.link.events.notices if notices == 1 else None
    if not texts or move.source in model.found or move.target in model.found:
        seat.chatter = ()
    elif move.kind is Kind.STEP:
        seat.chatter = (*seat.chatter[-1:], texts[-1])
    elif seat.chatter == (texts[-1], texts[-1]):
        return [moves.no_news(model, move, texts[-1])]
    return []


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
    """Find out what lies behind a wrong board, report it, and learn to play round it."""
    model, known = referee.model, referee.workarounds
    if referee.strict:
        referee.report(fault)
        return
    rule = fault.rule
    if referee.peek(seat, rule) is None:  # the wrong board was its last record
        _ended(referee, seat, move)
    if moves.whereabouts(model, move, seat.link.last.board) is None:
        _catch_early_win(referee, seat, move, answered=True)
        _weigh_escape(referee, seat, move, fault)
    if rule is not Rule.SHARING:
        referee.expect_one_board(seat, Rule.SHARED_BOARD)
    if made != move and move.key in DIRECTIONS:
        key = move.player == model.creator, move.key
        if rule is Rule.MOVE:
            known.bad_keys.add(key)
            # The keys may be other ones. That takes a fresh deal to find out.
            known.keys_in_doubt = not known.keys_are_known
            fault.fatal |= known.keys_in_doubt
        elif key in known.bad_keys and move.kind in (Kind.STEP, Kind.GOLD, Kind.FOOL):
            fault.rule = Rule.MOVE
        if not known.keys_in_doubt:
            _close(referee, move, fault)
    elif rule is Rule.NO_FALSE_WIN and made:
        fault.rule = Rule.EDGES
    referee.report(fault)


def type_text(referee: Referee, seat: Seat, text: str, rule: Rule | None = None) -> None:
    """Type keys that should leave the board alone, such as a message."""
    model, deed = referee.model, f"Player {seat.number} typed {text!r}"
    referee.script.steps.append(Step(seat.number, ascii(text)))
    with referee.blaming(rule, deed):
        records = [seat.link.ask(bytes([byte])) for byte in text.encode()]
    seat.shows_stale_screen()  # That is no fault of the player's next move.
    referee.record(f"{deed}.", seat.link)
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
    board, deed = (
        witness.link.last.board,
        f"{len(courses)} players each pressed {length} keys at once",
    )
    referee.record(f"{deed}.", witness.link)
    expected = bytearray(masked(model.board, ~PLAYERS))
    for square in model.found:  # it may go when its finder steps off
        expected[square] &= board[square]
    for seat, (_, square) in courses.items():
        expected[square] |= bit(seat.number)
        model.squares[seat.number] = square
    model.board = bytes(expected)
    if board != model.board:
        boards = picture.compare(model.layout, model.board, board)
        referee.stop(Failure(f"{deed}; the board is wrong.", boards=boards))
