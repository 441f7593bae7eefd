"""One game's working folder, processes and IPC objects, all gone once it is closed."""

import os
import secrets
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from harness.driver import objects
from harness.driver.direct import Direct
from harness.driver.game import MAP_NAME, Game, Settings, fill
from harness.driver.host import FIRST_PASSED_FD, Host, put_file
from harness.driver.link import Link
from harness.driver.machine import SHM, Shortage
from harness.driver.procfs import Process
from harness.driver.sandbox import Sandbox
from harness.driver.signals import uninterrupted
from harness.driver.watch import Watch
from harness.spec.protocol import Object

SECONDS_TO_QUIT = 1.0  # when the room is closed
# Linux has room for nine queues of the default size. A game with more has used them up itself.
MOST_QUEUES = 8


class Room:
    def __init__(self, game: Game, settings: Settings, seed: int, steal: bool = False) -> None:
        self.name = "h" + secrets.token_hex(6)
        self.links: list[Link] = []
        self._game, self._settings, self._seed, self._steal = game, settings, seed, steal
        self._seen: dict[Link | None, set[Object]] = {}  # None stands for the daemons.
        self._is_open = True
        self._host: Host
        if isinstance(game.confinement, Sandbox):
            self._host = game.confinement.for_room([Path(game.first[0])], settings.megabytes)
        else:
            self._host = Direct(self.name, settings.megabytes, game.confinement)
        self._shm = self._host.reach(SHM)
        self._watch = Watch(self._host, self.links, settings, self.look_at)

    def write_map(self, content: bytes | None) -> None:
        """Put the map file in place, or take it away."""
        for name in self._game.map_names:
            put_file(self._host, name, content)

    def spawn(self, number: int, first: bool) -> Link:
        host = self._host
        if not self.links:
            for path in map(Path, self._game.beside):
                put_file(host, path.name, path.read_bytes(), path.stat().st_mode & 0o777)
        values = {
            "map": f"{host.folder}/{MAP_NAME}",
            "player": number,
            "index": number - 1,
            "seed": self._seed,
            "steal": "--steal" if self._steal else "",
        }
        environment = {
            **self._game.environment,
            "PWD": str(host.folder),
            "GOLDCHASE_ROOM": self.name,
            "GOLDCHASE_EVENTS": str(FIRST_PASSED_FD + 2),
            "GOLDCHASE_SEED": str(self._seed + len(self.links)),
        }
        argv, typed = self._game.argv(first, values), fill(self._game.typed, values)
        start = partial(host.start, argv, environment, typed=typed)
        with uninterrupted():
            self.links.append(Link(start, f"Player {number}", self._watch.look_round))
        return self.links[-1]

    # ---- waiting ----

    def asleep(self) -> bool:
        """Whether nothing more will happen in the room until the harness does something."""
        return self._watch.asleep()

    def wait_until(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether the condition comes true within this much of the game's time, and before the
        room is asleep."""
        return self._watch.wait_until(condition, seconds)

    def settle(self) -> bool:
        """Let the game finish what it is doing of its own accord. Returns whether it has.

        A thread in a pause counts as finished, and one that never stops is not waited for.
        """
        return self._watch.settle()

    # ---- what is in the room ----

    def processes(self) -> list[Process]:
        """Whatever the room's players are or have started, and is still running."""
        return [process for process in self._host.processes() if process.threads()]

    def daemons(self) -> list[Process]:
        """The processes that the players have started."""
        players = {link.child.pid for link in self.links}
        return [process for process in self.processes() if process.pid not in players]

    def exists(self, thing: Object) -> bool:
        return self._host.exists(thing)

    def semaphores_of(self, link: Link) -> set[int]:
        """The inodes of the named semaphores that this player has open."""
        return self._host.process(link.child.pid).mapped(f"{SHM}/sem.")

    def look_at(self, link: Link) -> None:
        """Note the objects in use, for a game that does not report its own."""
        if "objects" not in link.events.offers:
            for process in self._host.processes():
                if process.session() == link.child.pid:
                    self._note_objects(link, process)

    def _note_objects(self, link: Link | None, process: Process) -> None:
        self._seen.setdefault(link, set()).update(objects.in_use(process, self._shm))

    def _used_by(self, links: Sequence[Link | None]) -> set[Object]:
        used = {thing for link in links for thing in self._seen.get(link, ())}
        used.update(thing for link in links if link for thing in link.events.objects)
        return {objects.normal(thing, self._shm, self._host.folder) for thing in used}

    def objects_of(self, links: Sequence[Link]) -> set[Object]:
        """The objects that these players use, that are new since the room opened, and remain."""
        return self._host.made(self._used_by(links))

    def all_objects(self) -> set[Object]:
        """Those of all the players, and of their daemons."""
        return self.objects_of(self.links) | self._host.listed()

    def describe(self, things: set[Object]) -> str:
        """Objects under the names that the game gave them."""
        names = [
            f"{objects.NOUNS[kind]} {name.replace(self.name + '-', '')}" for kind, name in things
        ]
        return ", ".join(sorted(names)[:8])

    # ---- closing ----

    def close(self) -> None:
        """Raises Shortage if the machine let the game down, since then no verdict can stand."""
        with uninterrupted():
            if not self._is_open:
                return
            self._is_open = False
            try:
                has_swarmed = self._watch.has_swarmed()
                if isinstance(self._host, Direct):
                    self._end_gently(self._host)
                # A game that forks without end may itself have used up what it lacked.
                lack = None if has_swarmed else self._lack()
            finally:
                for link in self.links:
                    link.close()
                self._host.close(self._used_by([*self.links, None]))
        if lack:
            raise Shortage(lack)

    def _end_gently(self, host: Direct) -> None:
        """Outside a sandbox, the harness can remove only those objects that it knows of."""
        # Asking first lets a game remove the others. Last in is first out, so that even a game
        # whose players would race to be last tidies up.
        for link in reversed(self.links):
            if "objects" not in link.events.offers and not link.child.ended():
                link.send(b"\nQ")
                link.close_keys()
                if not self.wait_until(link.gone, SECONDS_TO_QUIT):
                    break
        for process in self._host.processes():
            with suppress(ProcessLookupError, PermissionError):
                os.kill(process.pid, signal.SIGSTOP)
            self._note_objects(None, process)
        host.stop()

    def _lack(self) -> str | None:
        """What the game asked for in vain, unless it had used that up by itself."""
        lacks = {lack for link in self.links for lack in link.events.lacks}
        if "mq" in lacks and sum(t.kind == "mq" for t in self.all_objects()) <= MOST_QUEUES:
            return "there was no room for the game's message queues; see `ulimit -q`"
        if "fork" in lacks:
            return "the game could not start a process; see `ulimit -u`"
        # A sandbox's /dev/shm is its own, so only the game can have filled that.
        if lacks & {"shm", "sem"} and isinstance(self._host, Direct):
            return f"there was no room in {SHM} for the game's shared memory"
        return None
