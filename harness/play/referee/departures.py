"""Players leaving: by winning, by Q, by the end of their input, or by a signal."""

import signal
from dataclasses import replace

from harness.play.referee.core import Referee, Seat
from harness.spec.board import GOLD, bit, find
from harness.spec.failure import Crash, Failure, Hang
from harness.spec.judge import moves, seats
from harness.spec.model import Kind, Model, Move
from harness.spec.protocol import KEPT
from harness.spec.rules import Rule
from harness.spec.script import Step

SMALL_Q = "The game quits on q. The key is the capital, Q; it may take both."
NO_Q = "End the game's loop when getKey returns 'Q'."
NO_HANDLER = "The game has no handler for this signal, so it died where it stood. Install one."
PLAYS_ON = (
    "The handler returned and the game went on. It must leave and exit, or set a flag that the "
    "loop tests whenever getKey returns."
)


# ---- winning ----


def has_posted(seat: Seat) -> bool | None:
    """Whether a notice has come since the last judged record. A TestMap need not write a last
    record, and without that or the notices' texts, nobody can tell."""
    link = seat.link
    if link.last is not seat.judged:
        return link.last.notices > seat.judged.notices
    if "notices" in link.events.offers and seat.judged.notices < KEPT:
        return len(link.events.notices) > seat.judged.notices
    return None


def crashed_after_winning(referee: Referee, seat: Seat, failure: Failure) -> bool:
    """A crash on the way out, with the win announced, is a fault in leaving. Play can go on."""
    if not isinstance(failure, Crash) or not has_posted(seat):
        return False
    failure.message = f"Player {seat.number} won. {failure.message}"
    failure.rule, failure.fatal = Rule.WINNER_LEAVES, False
    referee.report(failure)
    return True


def win(referee: Referee, seat: Seat, move: Move, *, answered: bool) -> None:
    """Judge a win by the classic rules. Most games end here; the rest may do as they like next."""
    model, link = referee.model, seat.link
    deed, early = moves.describe(model, move), move.kind is not Kind.WIN
    move = replace(move, kind=Kind.WIN, target=None)
    posted_at_once = has_posted(seat)
    try:
        stays = answered and link.lingers()
    except Failure as failure:
        if not crashed_after_winning(referee, seat, failure):
            failure.message = f"{deed}. {failure.message}"
            referee.stop(failure, Rule.WIN)
        stays = False
    if referee.strict:
        referee.stop(referee.ended(seat, f"{deed}, and the game ended."), Rule.ROUNDS)
    # A game may post the win just before it exits. One that plays on may post for any key.
    silent = (posted_at_once if stays else has_posted(seat)) is False
    if stays:
        board: bytes | None = link.last.board
        _expect_exit(referee, seat, move, silent)
    else:
        referee.seats.remove(seat)
        board = _witnessed(referee, seat, Rule.WINNER_LEAVES)
    fault = _fault_in_leaving(referee, seat, board) if board else None
    # A win is both a move and a departure. If moves lack the lock, that explains this too. An
    # early win holds a step as well, and nobody can tell which of the two lacked it.
    rule = Rule.LOCK_MOVES if Rule.LOCK_MOVES in referee.noted else Rule.LOCK_SEATS
    is_sound = board and model.allows(move, board) and not referee.catch_wiping(seat, board)
    referee.judge_locks(link, deed, board if is_sound and not early else None, rule)
    referee.watches_locks = False  # The news may reach the others while they hold the semaphore.
    if silent:
        referee.report(Failure(f"{deed}, and no notice was posted.", Rule.WIN, fatal=False))
    if fault:
        referee.report(fault)
    model.commit(move, board or model.after(move))
    if not stays:
        model.unseat(seat.number, model.board)


def _is_dealt_again(model: Model, board: bytes) -> bool:
    return not set(find(board, GOLD)) <= set(find(model.board, GOLD))


def _fault_in_leaving(referee: Referee, winner: Seat, board: bytes) -> Failure | None:
    """A win may end the game for everyone, or start another. If the others play on, the winner
    must be off the board, and must not have taken anyone along."""
    model, others = referee.model, [seat for seat in referee.seats if seat is not winner]
    fault = seats.departure(model, winner.number, board, Rule.WINNER_LEAVES)
    if not fault or _is_dealt_again(model, board):
        return None
    if fault.rule is not Rule.CROSSING and not find(board, bit(winner.number)):
        return None
    may_be_frozen = winner.link.events.held is not None
    with referee.blaming(Rule.WINNER_LEAVES):
        if not may_be_frozen and not all(seat.link.lingers() for seat in others):
            return None
    fault.message = fault.message.replace("has gone", "has won")
    return fault


def _expect_exit(referee: Referee, seat: Seat, move: Move, silent: bool) -> None:
    """The winner's game still runs. If it did not take the move for a win, close this exit."""
    model, board = referee.model, seat.link.last.board
    square = moves.whereabouts(model, move, board)
    if not silent and (square in (None, move.source) or _is_dealt_again(model, board)):
        return
    _, fault = moves.board_after(model, move, board, strict=False)
    fault = fault or Failure(f"{moves.describe(model, move)}, and no notice was posted.")
    fault.rule, fault.fatal = Rule.WIN, True
    referee.workarounds.closed_on(model.layout)[model.way(move)] = fault
    referee.stop(fault)


def _witness(referee: Referee, leaver: Seat) -> Seat:
    """Who is to look at the board. A player who has been wiped off the leaver's square may put
    themselves back at their next key, so it is best if they stand somewhere else."""
    squares = referee.model.squares
    return min(referee.seats, key=lambda s: squares.get(s.number) == squares.get(leaver.number))


def _witnessed(referee: Referee, leaver: Seat, rule: Rule | None) -> bytes | None:
    """The board once this player's process has ended, if anybody can still see it."""
    if not referee.seats:
        return None
    if leaver.link.events.held is not None:  # the others may be frozen
        return leaver.link.last.board if leaver.link.last is not leaver.judged else None
    referee.settle()
    witness = _witness(referee, leaver)
    if witness.link.has_stopped() or referee.peek(witness, rule) is None:
        return None
    referee.add_frame(f"Player {leaver.number} has gone.", witness.link)
    return witness.link.last.board


# ---- quitting ----


def quit_game(referee: Referee, seat: Seat, witness: Seat | None = None) -> None:
    """Press Q, and q if that does nothing."""
    lacks_objects = not referee.model.winner and referee.removed_objects()
    rule = Rule.CREATOR_QUITS if lacks_objects else Rule.QUIT
    _begin(referee, seat, "Q")
    if not _ends_on(referee, seat, "Q", rule):
        fault = seat.link.failure("pressed Q but is still playing")
        fault.rule, fault.fatal = rule, not _ends_on(referee, seat, "q", rule)
        fault.hint = NO_Q if fault.fatal else SMALL_Q
        if not fault.fatal:
            referee.workarounds.keys["Q"] = "q"
        referee.report(fault)
    deed = f"Player {seat.number} quit"
    _finish(referee, seat, deed, Rule.QUIT, witness)
    if referee.seats and not referee.model.winner and (gone := referee.removed_objects()):
        message = f"{deed} and removed {referee.room.describe(gone)} in mid-game."
        referee.fault(message, Rule.CREATOR_QUITS)


def _ends_on(referee: Referee, seat: Seat, key: str, rule: Rule) -> bool:
    """Press the key, and return whether the game exits."""
    link = seat.link
    link.send(referee.workarounds.keys.get(key, key).encode())
    try:
        return not (link.receive(alone=False) and link.lingers())
    except Failure as failure:
        failure.message = f"Player {seat.number} pressed {key}. {failure.message}"
        failure.rule, failure.fatal = failure.rule or rule, not isinstance(failure, Crash)
        referee.report(failure)
        return True


def hang_up(referee: Referee, seat: Seat) -> None:
    """Close the pipe that brings the keys."""
    _begin(referee, seat, "<EOF>")
    seat.link.close_keys()
    with referee.blaming(None):
        seat.link.await_end("the end of its input")
    _finish(referee, seat, f"Player {seat.number}'s input ended", None)


def kill(referee: Referee, seat: Seat, number: int) -> None:
    """Send a signal that should end the player."""
    name, child = signal.Signals(number).name, seat.link.child
    _begin(referee, seat, f"<{name}>")
    child.signal_group(number)
    try:
        seat.link.await_end(name, by_signal=number)
    except Failure as failure:
        if isinstance(failure, Hang) and seat.link.events.held is None:
            failure.hint = PLAYS_ON
        if not (isinstance(failure, Crash) and crashes_on_quitting(referee)):
            referee.stop(failure)
    try:
        _finish(referee, seat, f"Player {seat.number} got {name}", None, patient=True)
    except Failure as failure:
        if child.status == -number and number != signal.SIGKILL:
            failure.hint = NO_HANDLER
        raise


def crashes_on_quitting(referee: Referee) -> bool:
    """If so, a crash on the way out after a signal is the same fault."""
    return isinstance(referee.noted.get(Rule.QUIT), Crash)


def _begin(referee: Referee, seat: Seat, key: str) -> None:
    referee.let_daemon_finish()
    referee.set_actor(seat.link)
    referee.room.look_at(seat.link)
    referee.script.steps.append(Step(seat.number, key))
    referee.seats.remove(seat)


def _finish(
    referee: Referee,
    seat: Seat,
    deed: str,
    rule: Rule | None,
    witness: Seat | None = None,
    *,
    patient: bool = False,
) -> None:
    """Judge what the others see now that this player has gone. If `patient`, they may take a while
    to notice. With no `rule`, every fault is the running check's."""
    model, number = referee.model, seat.number
    if not referee.seats or (model.winner and not referee.strict):
        referee.judge_locks(seat.link, deed, None, Rule.LOCK_SEATS)
        referee.add_frame(f"{deed}.", seat.link, model.without(number))
        model.unseat(number, model.without(number))
        return
    rule_of_surviving = Rule.CREATOR_QUITS if rule else None
    referee.expect_survivors(deed, rule_of_surviving)
    witness = witness or _witness(referee, seat)
    link, square = witness.link, model.squares.get(number)
    if seat.link.events.held is not None:
        referee.judge_locks(seat.link, deed, None, Rule.LOCK_SEATS)

    def seen() -> bool:
        if referee.peek(witness, rule) is None:
            message = f"{deed}, and player {witness.number}'s game ended."
            referee.stop(referee.ended(witness, message), rule_of_surviving)
        return not patient or square is None or not link.last.board[square] & bit(number)

    referee.eventually(seen)
    board = link.last.board
    referee.add_frame(f"{deed}.", link)
    fault = seats.departure(model, number, board, rule)
    was_mended = not fault and referee.catch_wiping(seat, board)
    referee.judge_locks(seat.link, deed, None if was_mended else board, Rule.LOCK_SEATS)
    if fault:
        if not referee.strict and fault.rule is not Rule.DROPPED_GOLD:
            referee.expect_one_board(witness, Rule.SHARED_BOARD)
        referee.report(fault)
    model.unseat(number, link.last.board)
    if fault:
        model.adopt(link.last.board)
    referee.judge_counters(witness, model.plan(witness.number, "."))
