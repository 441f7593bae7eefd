"""Starting computer players. Each is a process of its own, and outlives whoever started it."""

import os
import subprocess
import sys
from threading import Thread

from goldchase.room.room import Room

if sys.platform == "win32":
    _APART = subprocess.CREATE_NO_WINDOW  # Out of reach of our console's Ctrl-C and closing.
else:
    _APART = 0


def top_up(room: Room, wanted: int) -> None:
    """Start bots until the room has `wanted`, or no free seat."""
    company = room.state.company
    command = [sys.executable, "-m", "goldchase", "--renderer=bot", f"--bots={wanted}"]
    for _ in range(min(wanted - len(company.bots), company.seats.count(None))):
        bot = subprocess.Popen(
            [*command, f"--room={room.setup.name}"],
            cwd=os.path.dirname(os.path.dirname(os.path.abspath(__file__))),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=_APART,
        )
        Thread(target=bot.wait, daemon=True).start()
