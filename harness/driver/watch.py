"""Watching a room while the harness waits: is it at work, asleep, stuck, or past a limit?"""

import time
from collections.abc import Callable, Iterator, Sequence

from harness.driver import clock, procfs
from harness.driver.game import Settings
from harness.driver.host import MOST_PROCESSES, Host
from harness.driver.link import MEMORY_HINT, Link
from harness.driver.procfs import Process
from harness.spec.failure import Frozen, Hang

POLLING = " It keeps sleeping and waking, as a loop does that polls for what never comes."
FORK_HINT = "A child of fork must end with exit, and not go on round its parent's loop."
ROUND_SECONDS = 0.1  # between looks round the room, while the awaited player is at work
# A condition may press a key, whose effect only the next key shows. So it is tried this many more
# times after the room has fallen asleep.
LAST_LOOKS = 3
# A thread that does this much while a room should be settling is taken never to stop.
RESTLESS_SECONDS, RESTLESS_NAPS = 0.03, 12


class Watch:
    """The waiting for one room, whose methods of the same names say what these promise.

    `links` grows as players join. `on_round` is called with the one that is being awaited.
    """

    def __init__(
        self,
        host: Host,
        links: Sequence[Link],
        settings: Settings,
        on_round: Callable[[Link], None],
    ) -> None:
        self._on_round = on_round
        self._host, self._links, self._settings = host, links, settings
        self._restless: set[int] = set()
        self._has_swarmed = False

    def asleep(self) -> bool:
        self._drain()
        if not procfs.EXISTS or not clock.asleep(self._host.processes, sealed=self._host.sealed):
            return False
        # A player that cannot be seen has only just ended, which is news still to come.
        playing = [link.child for link in self._links if not link.child.ended()]
        return all(self._host.process(child.pid).threads() for child in playing)

    def wait_until(self, condition: Callable[[], object], seconds: float) -> bool:
        stopwatch, pauses, idle_looks = clock.Stopwatch(), clock.pauses(0.0002), 0
        while not condition():
            if idle_looks == LAST_LOOKS or stopwatch.seconds >= seconds:
                return False
            time.sleep(next(pauses))
            stopwatch.lap(self._host.processes())
            idle_looks += self.asleep()
        return True

    def settle(self) -> bool:
        if not procfs.EXISTS:
            time.sleep(RESTLESS_SECONDS)
            return False
        stopwatch, pauses = clock.Stopwatch(), clock.pauses(0.0001)
        first_naps: dict[int, int] = {}
        first_cpu: dict[int, float] = {}
        before = None
        while stopwatch.seconds < self._settings.timeout / 5:
            processes = self._host.processes()
            threads = {t: p for p in processes for t in p.threads() if t.id not in self._restless}
            if threads == before and not any(thread.is_busy for thread in threads):
                return not self._restless
            before = threads
            for thread, process in threads.items():
                if thread.naps - first_naps.setdefault(thread.id, thread.naps) > RESTLESS_NAPS:
                    self._restless.add(thread.id)
                elif thread.is_busy:
                    cpu = process.thread(thread.id).cpu_seconds()
                    if cpu - first_cpu.setdefault(thread.id, cpu) > RESTLESS_SECONDS:
                        self._restless.add(thread.id)
            if any(thread.is_busy for thread in threads):
                time.sleep(next(pauses))
                stopwatch.lap(processes)
                self._drain()
        return False

    def look_round(self, waiting: Link, goal: str) -> Iterator[Hang | None]:
        """Take one step each time that a player keeps the harness waiting.

        Yields a Hang once the wait should be given up, and raises if a limit is broken.
        """
        stopwatch, timeout = clock.Stopwatch(), self._settings.timeout
        held_since: dict[tuple[Link, int], float] = {}
        itself, last_round = self._host.process(waiting.child.pid), time.monotonic()
        first_naps = _naps(itself)
        while True:
            yield None
            if time.monotonic() - last_round < ROUND_SECONDS and clock.is_busy([itself]):
                continue
            last_round = time.monotonic()
            processes = self._host.processes()
            stopwatch.lap(processes)
            self._enforce_limits(waiting, processes)
            self._on_round(waiting)
            stuck = self.asleep()
            for link in self._links:
                events = link.events
                if events.held is None or (link is waiting and not events.relocking):
                    continue
                since = held_since.setdefault((link, events.locks), stopwatch.seconds)
                if stuck or stopwatch.seconds - since > timeout / 2:
                    holder = "it" if link is waiting else link.name.lower()
                    message = f"{waiting.name} is frozen: {holder} never gave the semaphore back."
                    yield Frozen(message, waited=not stuck)
            if stuck or stopwatch.seconds > timeout:
                how = ", and is asleep with nothing to wake it" if stuck else f" in {timeout:g} s"
                message = f"{waiting.name} hung: it did not {goal}{how}."
                if not stuck and _naps(itself) - first_naps > RESTLESS_NAPS:
                    message += POLLING
                yield Hang(message, output=waiting.child.output(), waited=not stuck)

    def has_swarmed(self) -> bool:
        """Whether the game has ever been seen with more processes than it may have."""
        if not self._has_swarmed and len(processes := self._host.processes()) > MOST_PROCESSES:
            self._has_swarmed = sum(bool(each.threads()) for each in processes) > MOST_PROCESSES
        return self._has_swarmed

    def _enforce_limits(self, waiting: Link, processes: Sequence[Process]) -> None:
        if len(processes) > MOST_PROCESSES and self.has_swarmed():
            message = f"keeps forking: over {MOST_PROCESSES} processes are running"
            raise waiting.failure(message, hint=FORK_HINT)
        limit = self._settings.megabytes
        used = sum(process.resident_megabytes() for process in processes)
        if limit and used > limit * len(self._links):
            raise waiting.failure(f"ran out of memory (the limit is {limit} MB)", hint=MEMORY_HINT)

    def _drain(self) -> None:
        for link in self._links:
            link.drain()


def _naps(process: Process) -> int:
    """How often its first thread has gone to sleep."""
    return next((thread.naps for thread in process.threads() if thread.id == process.pid), 0)
