"""Players arriving: the first, who makes the game, those who join it, and one too many."""

from harness.driver.link import Link
from harness.play.film import NEW_GAME
from harness.play.referee.core import Referee, Seat
from harness.spec import picture
from harness.spec.board import PLAYERS, WALL, Layout, find, masked
from harness.spec.failure import Blocked, Failure, is_slow
from harness.spec.judge import locks, seats
from harness.spec.model import Model
from harness.spec.protocol import Record, checksum
from harness.spec.rules import Rule
from harness.spec.script import JOIN, Step

DID_NOT_START = (
    "The game exited before play began; its output may say why. With --source, the build check "
    "shows the arguments that it was given."
)
DID_NOT_REJOIN = (
    "The game exited before play began; its output may say why. A player who leaves must give back "
    "all that their seat had, such as its message queue, and nothing of anybody else's."
)
TITLE_KEYS = 2  # that a game may ask for before it places its player
FAILED_JOINS = 2  # in a row, after which a seat is given up


def create(
    referee: Referee,
    layout: Layout,
    *,
    steal: bool = False,
    rule: Rule | None = Rule.START,
    announced: Layout | None = None,
) -> Seat:
    """Start the first player of this room, whose board should have this layout.

    On a substitute map, `announced` has the size that the game is known to give its Map.
    """
    referee.model = model = Model(layout, steal)
    referee.seats, referee.common_objects, referee.joins = [], set(), 0
    referee.announced = announced or layout
    link, _, record = _admit(referee, 1, rule, first=True)
    model.seated.add(1)
    referee.add_frame(NEW_GAME, link)
    judge_deal(referee, record.board, rule, any_walls=announced is not None)
    referee.watches_locks = referee.always_watches_locks and "locks" in link.events.offers
    link.events.forget_changes()
    if referee.has_daemon is None:
        referee.has_daemon = not referee.strict and bool(referee.room.daemons())
    return _seat(referee, 1, link, record)


def judge_deal(
    referee: Referee, board: bytes, rule: Rule | None, *, any_walls: bool = False
) -> None:
    """Judge a fresh board. Unless `rule` is START, it is blamed for any fault that stops play.

    On a substitute map `any_walls` will do, since the game has already failed for misreading it.
    """
    for failure in seats.deal(referee.model, board, referee.strict):
        if any_walls and failure.rule is Rule.START:
            continue
        if rule is not Rule.START and failure.fatal:
            failure.rule = rule
        referee.report(failure)
    referee.model.deal(board)
    if masked(board, WALL) != referee.model.layout.walls:
        referee.model.adopt(board)


def join(referee: Referee, rule: Rule | None = None, *, settled: bool = True) -> Seat:
    """Add a player. The others are `settled` if each has pressed a key since they came."""
    known, count = referee.workarounds, len(referee.seats) + 1
    if count > known.most_players:
        raise Blocked.by(known.no_more_players)
    if 0 not in referee.model.board and not referee.strict:  # It would search for ever.
        raise Blocked.by(referee.fault_on_the_board())
    # Only an ordinary join, to a game that nobody has left, shows that a seat does not work.
    is_ordinary = settled and rule is None and referee.joins == count - 2
    try:
        seat = _join(referee, rule)
    except (Failure, Blocked) as stop:
        fault = stop.cause if isinstance(stop, Blocked) else stop
        if is_ordinary and fault and fault.fatal and fault.rule is not Rule.PLACEMENT:
            known.failed_joins[count] += 1
            if known.failed_joins[count] >= FAILED_JOINS or is_slow(fault):
                fault.doubtful = False
                known.most_players, known.no_more_players = count - 1, fault
        raise
    del known.failed_joins[count]
    return seat


def _join(referee: Referee, rule: Rule | None) -> Seat:
    model, room = referee.model, referee.room
    wanted = model.free_seat()
    assert wanted
    rule = rule or _rule_of_joining(referee, wanted)
    link, constructed, record = _admit(referee, wanted, rule, first=False)
    if referee.seats and not referee.joins:
        theirs, ours = (room.objects_of([each]) for each in (referee.seats[0].link, link))
        referee.common_objects = {thing for thing in theirs & ours if thing.kind in ("shm", "sem")}
    referee.joins += 1
    deed = f"Player {wanted} joined"
    referee.add_frame(f"Player {wanted} joins.", link)
    seat = _seat(referee, wanted, link, record)
    if model.winner:  # A newcomer starts the next round.
        model.tell_others(wanted)
        model.seated.add(wanted)
        judge_deal(referee, record.board, Rule.ROUNDS)
        return seat
    referee.expect_survivors(deed, rule)
    if referee.has_daemon:  # it may have changed the board since
        seat.judged = referee.peek(seat, rule) or record
    _judge_locks(referee, seat, constructed, faultless=_place(referee, seat, rule))
    return seat


def _rule_of_joining(referee: Referee, wanted: int) -> Rule:
    """The rule that is broken if this seat cannot be taken now."""
    if referee.removed_objects():
        return Rule.CREATOR_QUITS
    if not referee.joins:
        return Rule.JOIN
    return Rule.CREATOR_QUITS if wanted == 1 else Rule.NUMBERS


def _admit(
    referee: Referee, number: int, rule: Rule | None, *, first: bool
) -> tuple[Link, bytes, Record]:
    """Start a process. Returns it, the board that it made its Map with, and its first record."""
    referee.script.steps.append(Step(number, JOIN))
    if not first:
        referee.let_daemon_finish()
    link = referee.room.spawn(number, first)
    referee.actor = link
    with referee.blaming(rule):
        constructed = link.handshake(referee.announced)
        record = link.receive() if constructed else None
        if constructed is None or record is None:
            stage = "asking for a key" if constructed else "making a Map"
            failure = link.failure(f"ended with status {link.child.status} before {stage}")
            rejoining = referee.joins >= len(referee.seats) > 0
            failure.hint = DID_NOT_REJOIN if rejoining else DID_NOT_START
            raise failure
        if not referee.strict:
            record = get_past_title(link, b"" if first else referee.model.board)
    referee.room.look_at(link)
    return link, constructed, record


def get_past_title(link: Link, before: bytes = b"") -> Record:
    """A game may show a title, and place its player only after a key. `before` is the board as it
    was until this player came."""
    for _ in range(TITLE_KEYS):
        if link.last.board == before or not find(link.last.board, PLAYERS):
            link.ask(b".")
    return link.last


def _seat(referee: Referee, number: int, link: Link, record: Record) -> Seat:
    if referee.strict and (record.draws or record.notices):
        message = f"Player {number}'s first counts are {record.draws} and {record.notices}, not 0."
        referee.fault(message, Rule.EXACT_COUNTERS)
    referee.seats.append(Seat(number, link, record, link.events.stale))
    return referee.seats[-1]


def _place(referee: Referee, seat: Seat, rule: Rule) -> bool:
    """Find the newcomer on the board. Returns whether nothing else on it has changed."""
    model, board, wanted = referee.model, seat.judged.board, seat.number
    found = seats.newcomer(model, board, wanted)
    if isinstance(found, Failure):
        referee.stop(found, rule)
    seat.number, square = found
    # Damage to the board is a fault of joining, even if it first shows at a later seat.
    rule_of_damage = Rule.JOIN if rule is Rule.NUMBERS or Rule.JOIN in referee.noted else rule
    fault = seats.arrival(model, board, seat.number, square, rule_of_damage)
    if fault:
        if Rule.JOIN in referee.noted:  # It may have emptied the square before taking it.
            fault.rule = Rule.JOIN
        if fault.rule is not Rule.PLACEMENT:
            referee.expect_one_board(seat, rule)
        referee.report(fault)
        model.adopt(board)
    model.seat(seat.number, square, board)
    if seat.number != wanted:
        message = f"The newcomer is player {seat.number}, but the lowest free number is {wanted}."
        referee.fault(message, Rule.NUMBERS)
    return not fault


def _judge_locks(referee: Referee, seat: Seat, constructed: bytes, *, faultless: bool) -> None:
    """Judge a newcomer's use of the semaphore.

    Until a game makes its Map, nobody knows which bytes are the board. So the checksums begin at
    its last unlock before that, and `events.unguarded` stands for all that came earlier.
    """
    if not referee.watches_locks:
        return
    link, deed = seat.link, f"Player {seat.number} joined"
    events = link.events
    before = events.guarded or checksum(constructed)
    accounted = events.account_for(before, checksum(seat.judged.board))
    if events.unguarded or (faultless and not accounted):
        referee.report(locks.unguarded(deed, events, Rule.LOCK_SEATS))
    referee.judge_locks(link, deed, None, Rule.LOCK_SEATS)


def turn_away(referee: Referee) -> None:
    """Start a sixth player, who should be refused and change nothing."""
    model, room, first = referee.model, referee.room, referee.seats[0]
    things = room.all_objects()
    referee.script.steps.append(Step(6, JOIN))
    link = room.spawn(6, first=False)
    with referee.blaming(Rule.SIXTH_PLAYER):
        # It may make a Map to say no with.
        if link.handshake(referee.announced) and link.receive(alone=False) and link.lingers():
            boards = picture.compare(
                model.layout, model.board, link.last.board, ("before", "after")
            )
            raise Failure("A sixth player was let in.", boards=boards)
        if link.events.held is not None:
            hint = "Call sem_post before exiting, or the five freeze at their next move."
            raise Failure("The sixth player exited holding the semaphore.", hint=hint)
        if gone := things - room.all_objects():
            hint = "A player who is refused has no seat, so must not run the code for leaving one."
            raise Failure(f"The sixth player removed {room.describe(gone)}.", hint=hint)
        if made := room.objects_of([link]) - things:
            hint = "Find a free seat before making anything that belongs to it."
            raise Failure(f"The sixth player left behind {room.describe(made)}.", hint=hint)
    referee.judge_locks(link, "A sixth player was refused", None, Rule.LOCK_SEATS)
    referee.add_frame("A sixth player is turned away.", first.link, model.board)
    referee.expect_survivors("A sixth player was refused", Rule.SIXTH_PLAYER)
    record = referee.peek(first, Rule.SIXTH_PLAYER)
    if record and record.board != model.board:
        boards = picture.compare(model.layout, model.board, record.board, ("before", "after"))
        message = "A sixth player was refused, but changed the board."
        rule = Rule.JOIN if Rule.JOIN in referee.noted else Rule.SIXTH_PLAYER
        referee.report(Failure(message, rule, fatal=False, boards=boards))
        model.adopt(record.board)
    referee.judge_counters(first, model.plan(first.number, "."))
