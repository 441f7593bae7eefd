"""Five players press keys flat out and are killed at random, with the room audited after each."""

import argparse
import os
import time
from collections.abc import Iterator
from random import Random

from benchmarks import Row
from tests.support.puppet import FRENZY, Puppet
from tests.support.rooms import eventually, leftovers, status_of


def measure(options: argparse.Namespace) -> Iterator[Row]:
    room, random, kills = f"soak-{os.getpid()}", Random(1), 200 if options.quick else 2000

    def start() -> Puppet:
        player = Puppet("tiny", "--steal", "--room", room)
        player.send(FRENZY)
        return player

    began, slowest, entering = time.perf_counter(), 0.0, 0
    players = [start() for _ in range(5)]
    try:
        for _ in range(kills):
            time.sleep(random.uniform(0, 0.02))
            victim = players.pop(random.choice([-1, random.randrange(5)]))  # The last is newest.
            if victim.kill() != -9:
                raise RuntimeError(f"a player ended by itself: {victim.errors}")
            entering += victim.seen is None
            if not players[0].joined():
                raise RuntimeError(f"a player was refused: {players[0].errors}")
            asked = time.perf_counter()
            status = status_of(room)
            slowest = max(slowest, time.perf_counter() - asked)
            players.append(start())
        eventually(lambda: status_of(room).round > status.round + 1, "play to go on")
    finally:
        statuses = [player.joined() and player.quit() for player in players]
    if any(statuses) or leftovers(room):
        raise RuntimeError(f"ended with {statuses}, leaving {leftovers(room)}")
    note = (
        f"{entering} died on the way in; {status.round} rounds; invariants held; nothing left; "
        f"slowest audit {slowest * 1e3:.0f} ms"
    )
    yield Row("soak", f"5 players, {kills} kills", time.perf_counter() - began, None, note)
