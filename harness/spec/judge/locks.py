"""Judging the semaphore calls that a process has reported."""

from collections.abc import Iterator

from harness.spec.failure import Failure
from harness.spec.protocol import Events
from harness.spec.rules import Rule

SPARE_POST = (
    "A sem_post with no sem_wait lets two players in at once from then on. Make the semaphore with "
    "the value 1, and give it back only after taking it."
)
NO_LOCK = (
    "Use one semaphore that all the processes share and that lets in one at a time: made with the "
    "value 1, by sem_open or by sem_init in the shared memory."
)


def calls(name: str, events: Events) -> Iterator[Failure]:
    """Faults in all that this player has done with the semaphore so far."""
    if events.spare_unlocks:
        message = f"{name} gave the semaphore back without having taken it."
        yield Failure(message, Rule.LOCK_RELEASED, fatal=False, hint=SPARE_POST)
    if events.notice_under_lock is not None:
        message = f"{name} posted {events.notice_under_lock[:80]!r} while holding the semaphore."
        yield Failure(message, Rule.LOCK_NOTICES, fatal=False)


def unguarded(deed: str, events: Events, rule: Rule) -> Failure:
    """The fault of having changed the board without the semaphore."""
    message = f"{deed}, and the board changed while the semaphore was not held."
    if events.no_lock and not events.locks:
        message = f"{deed}, and changed the board under {events.no_lock}, which keeps nobody out."
        return Failure(message, rule, fatal=False, hint=NO_LOCK)
    return Failure(message, rule, fatal=False)
