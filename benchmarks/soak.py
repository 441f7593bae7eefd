"""Five players press keys flat out and are killed at random, with the room audited after each."""

import argparse
import os
import time
from collections import Counter
from collections.abc import Iterator
from random import Random
from unittest.mock import patch

from benchmarks import Row
from goldchase.rules import match
from goldchase.state import Status
from tests.support.puppet import FRENZY, Puppet
from tests.support.rooms import eventually, leftovers, status_of

HURRY = {
    "STEP": 0.0001,
    "CARRIER_STEP": 0.0002,
    "STUN": 0.02,
    "COUNTDOWN": 0.02,
    "RESULT": 0.02,
    "READY_WAIT": 0.05,
    "IDLE_WAIT": 0.05,
}
"""A match's waits, made so short that the kills fall in each of its phases many times."""


def measure(options: argparse.Namespace) -> Iterator[Row]:
    kills = 200 if options.quick else 2000
    yield _soak("free play", ["tiny", "--steal"], kills)
    with patch.multiple(match, **HURRY):  # The players are forked, so this holds for them too.
        yield _soak("matches", ["tiny", "--wins=2"], kills)


def _soak(name: str, arguments: list[str], kills: int) -> Row:
    room, random = f"soak-{os.getpid()}", Random(1)

    def start() -> Puppet:
        player = Puppet(*arguments, "--room", room)
        player.send(FRENZY)
        return player

    began, slowest, entering = time.perf_counter(), 0.0, 0
    phases: Counter[str] = Counter()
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
            phases[_phase(status)] += 1
            players.append(start())
        eventually(lambda: status_of(room).deals > status.deals + 1, "play to go on")
    finally:
        statuses = [player.joined() and player.quit() for player in players]
    if any(statuses) or leftovers(room):
        raise RuntimeError(f"ended with {statuses}, leaving {leftovers(room)}")
    when = ", ".join(f"{count} in {phase}" for phase, count in phases.most_common())
    note = (
        f"{when}; {entering} died on the way in; {status.deals} deals; invariants held; "
        f"nothing left; slowest audit {slowest * 1e3:.0f} ms"
    )
    return Row(
        f"soak, {name}", f"5 players, {kills} kills", time.perf_counter() - began, None, note
    )


def _phase(status: Status) -> str:
    if status.match is None:
        return "a round"
    now = time.monotonic()
    if status.match.phase != "round":
        names = {"lobby": "the lobby", "result": "a result", "over": "the wait for a rematch"}
        return names[status.match.phase]
    if now < status.match.starts_at:
        return "a countdown"
    is_stunned = any(seat and now < seat.stunned_until for seat in status.seats)
    return "a stun" if is_stunned else "a round"
