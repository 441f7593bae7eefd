"""What `goldchase --list` prints."""

from collections.abc import Iterator

from goldchase import catalog
from goldchase.board import Layout
from goldchase.errors import Refused
from goldchase.room import backend, entry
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
        default = " (default)" if name == catalog.DEFAULT else ""
        yield f"  {name:10} {_facts(maps[name])}{default}"
    yield f"  {catalog.RANDOM:10} made to fit the window, and anew for each round of a match"


def _room(key: str) -> list[str]:
    try:
        found = entry.look(key)
    except Refused as trouble:
        return [f"  (a room that cannot be read: {trouble})"]
    if found is None:
        return []
    setup, status = found
    facts = [_facts(setup.layout)]
    if setup.options.random_maps:
        facts.append("random maps")
    if setup.options.steal:
        facts.append("stealing")
    if status.match:
        facts.append(f"a match to {status.match.wins_needed}")
    seats = enumerate(status.seats, 1)
    players = [f"    {number} {seat.name}, {seat.wins} won" for number, seat in seats if seat]
    return [f"  {setup.name}: {', '.join(facts)}", *players]


def _facts(layout: Layout) -> str:
    return f"{layout.rows}x{layout.cols}, {layout.gold} gold"
