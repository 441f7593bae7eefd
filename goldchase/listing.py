"""What `goldchase --list` prints."""

from collections.abc import Iterator

from goldchase import catalog
from goldchase.board import Layout
from goldchase.errors import Refused
from goldchase.room import backend, door
from goldchase.terminal import signals
from goldchase.terminal.text import harmless


def lines() -> Iterator[str]:
    """The running rooms and their players, then the bundled maps."""
    signals.install()
    signals.hold()  # Looking takes each room's lock.
    rooms = sorted(filter(None, map(_room, backend.running())))
    signals.release()
    yield "Rooms:" if rooms else "No rooms are running."
    for room in rooms:
        yield from map(harmless, room)
    yield "\nMaps:"
    maps = {name: catalog.load(path) for name, path in catalog.bundled().items()}
    for name in sorted(maps, key=lambda name: len(maps[name].walls)):
        yield f"  {name:10} {_facts(maps[name])}{' (default)' * (name == catalog.DEFAULT)}"


def _room(key: str) -> list[str]:
    try:
        found = door.look(key)
    except Refused as trouble:
        return [f"  (a room that cannot be read: {trouble})"]
    if found is None:
        return []
    setup, seats = found
    return [f"  {setup.name}: {_facts(setup.layout)}{', stealing' * setup.steal}"] + [
        f"    {index + 1} {seat.name}, {seat.wins} won" for index, seat in enumerate(seats) if seat
    ]


def _facts(layout: Layout) -> str:
    return f"{layout.rows}x{layout.cols}, {layout.gold} gold"
