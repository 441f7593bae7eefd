"""One game's working folder, processes and IPC objects, all gone once it is closed."""

import os
import secrets
import shutil
import signal
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from harness.driver import objects
from harness.driver.game import MAP_NAME, Game, Settings
from harness.driver.link import Link
from harness.driver.process import (
    FIRST_PASSED_FD,
    Child,
    marked,
    resident_megabytes,
    wait_until,
)
from harness.driver.signals import uninterrupted
from harness.spec.failure import Hang
from harness.spec.protocol import Object
from harness.spec.rules import Rule

MOST_PROCESSES = 64
PATIENCE = 1.0  # seconds for a game to quit when its room is closed


class Room:
    def __init__(self, game: Game, settings: Settings, seed: int, steal: bool = False) -> None:
        self.name = "h" + secrets.token_hex(6)
        self.links: list[Link] = []
        self._game, self._settings, self._seed, self._steal = game, settings, seed, steal
        self._older = set(objects.listed().values())
        self._seen: dict[Link, set[Object]] = {}
        self._holds: dict[Link, tuple[int, float]] = {}
        self._scratch = Path(tempfile.mkdtemp(prefix="goldchase-harness-"))
        self._folder = self._scratch / "play"
        self._folder.mkdir()
        (self._scratch / "notes").mkdir()

    def write_map(self, content: bytes | None) -> None:
        """Put the map file in place, or take it away."""
        for name in self._game.map_names:
            path = self._folder / name
            path.unlink(missing_ok=True)
            if content is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)

    def spawn(self, number: int, first: bool) -> Link:
        values = {
            "map": self._folder / MAP_NAME,
            "player": number,
            "index": number - 1,
            "seed": self._seed,
            "steal": "--steal" if self._steal else "",
        }
        environment = {
            **os.environ,
            **self._game.environment,
            "PWD": str(self._folder),
            "GOLDCHASE_ROOM": self.name,
            "GOLDCHASE_EVENTS": str(FIRST_PASSED_FD + 2),
            "GOLDCHASE_SEED": str(self._seed + len(self.links)),
            "GOLDCHASE_NOTES": str(self._scratch / "notes"),
        }
        argv, log = self._game.argv(first, values), self._scratch / f"{len(self.links)}.log"

        def start(fds: Sequence[int]) -> Child:
            return Child(argv, self._folder, environment, log, self._settings.megabytes, fds)

        with uninterrupted():
            self.links.append(Link(start, f"Player {number}", self._settings.timeout, self._tick))
        return self.links[-1]

    def _tick(self, waiting: Link, seconds: float) -> None:
        """Keep the others' pipes moving, and look for a reason to stop waiting."""
        self.look_at(waiting)
        pids, limit = self.processes(), self._settings.megabytes
        if limit and sum(map(resident_megabytes, pids)) > limit * len(self.links):
            raise waiting.failure(f"ran out of memory (the limit is {limit} MB)")
        if len(pids) > MOST_PROCESSES:
            raise waiting.failure(f"keeps forking: over {MOST_PROCESSES} processes are running")
        for link in self.links:
            events = link.events
            locks, since = self._holds.get(link, (-1, 0.0))
            if events.held is None or locks != events.locks or seconds < since:
                self._holds[link] = events.locks, seconds
            elif seconds - since > self._settings.timeout / 2 and (
                link is not waiting or events.relocking
            ):
                holder = "it" if link is waiting else link.name.lower()
                message = f"{waiting.name} is frozen: {holder} never gave the semaphore back."
                raise Hang(message, Rule.LOCK_RELEASED)

    def processes(self) -> list[int]:
        """Whatever the room's players are or have started."""
        return marked("GOLDCHASE_ROOM", self.name)

    def daemons(self) -> list[int]:
        """The processes that the players have started."""
        players = {link.child.pid for link in self.links}
        return [pid for pid in self.processes() if pid not in players]

    def wait_until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether the condition comes true within this much of the game's time."""
        return wait_until(condition, seconds)

    def settle(self) -> None:
        """Let the game finish what it is doing of its own accord."""
        time.sleep(0.02)

    def exists(self, thing: Object) -> bool:
        return objects.exists(thing)

    def semaphores_of(self, link: Link) -> set[int]:
        """The inodes of the named semaphores that this player has open."""
        return objects.mapped(link.child.pid, "sem.")

    def look_at(self, link: Link) -> None:
        """Note the objects in use, for a game that does not report its own."""
        if "objects" not in link.events.offers:
            for pid in self.processes():
                with suppress(ProcessLookupError):
                    if os.getsid(pid) == link.child.pid:
                        self._seen.setdefault(link, set()).update(objects.in_use(pid))

    def objects_of(self, links: Sequence[Link]) -> set[Object]:
        """The objects that these players use, that are new since the room opened, and remain."""
        used = {t for link in links for t in link.events.objects | self._seen.get(link, set())}
        used = set(map(objects.normal, used))
        if used & self._older:
            # They joined somebody else's game. Queues cannot be listed, so those may be older too.
            used = {thing for thing in used if thing.kind != "mq"}
        return set(filter(objects.exists, used - self._older))

    def describe(self, things: set[Object]) -> str:
        """Objects under the names that the game gave them."""
        names = [
            f"{objects.NOUNS[kind]} {name.replace(self.name + '-', '')}" for kind, name in things
        ]
        return ", ".join(sorted(names)[:8])

    def close(self) -> None:
        with uninterrupted():
            if self._scratch.exists():
                try:
                    self._end_players()
                    self._remove_objects()
                finally:
                    for link in self.links:
                        link.close()
                    shutil.rmtree(self._scratch, ignore_errors=True)

    def _end_players(self) -> None:
        # Asking first lets a game remove what the harness could not see. Last in is first out, so
        # that even a game whose players would race to be last tidies up.
        for link in reversed(self.links):
            if "objects" not in link.events.offers and not link.child.ended():
                link.send(b"\nQ")
                link.close_keys()
                if not wait_until(link.gone, PATIENCE):
                    break
        for link in self.links:
            if not link.child.ended():
                link.child.signal_group(signal.SIGSTOP)
                self._seen.setdefault(link, set()).update(objects.in_use(link.child.pid))
            link.child.kill()
        wait_until(self._kill_strays, 10)

    def _kill_strays(self) -> bool:
        strays = self.processes()
        for pid in strays:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        return not strays

    def _remove_objects(self) -> None:
        named = {thing for thing in objects.listed().values() if self.name in thing.name}
        for thing in named | self.objects_of(self.links):
            objects.remove(thing)
