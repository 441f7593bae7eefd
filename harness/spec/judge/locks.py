"""Faults in the use of the semaphore."""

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


def spare_post(name: str) -> Failure:
    message = f"{name} gave the semaphore back without having taken it."
    return Failure(message, Rule.LOCK_RELEASED, fatal=False, hint=SPARE_POST)


def notice_under_lock(name: str, text: str) -> Failure:
    message = f"{name} posted {text[:80]!r} while holding the semaphore."
    return Failure(message, Rule.LOCK_NOTICES, fatal=False)


def unguarded(deed: str, events: Events, rule: Rule) -> Failure:
    """The fault of having changed the board without the semaphore."""
    message = f"{deed}, and the board changed while the semaphore was not held."
    if events.no_lock and not events.locks:
        message = f"{deed}, and changed the board under {events.no_lock}, which keeps nobody out."
        return Failure(message, rule, fatal=False, hint=NO_LOCK)
    return Failure(message, rule, fatal=False)
