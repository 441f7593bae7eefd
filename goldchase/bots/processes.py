"""Starting computer players. Each is a process of its own, and outlives whoever started it."""

import subprocess
import sys
from pathlib import Path
from threading import Thread

if sys.platform == "win32":
    _DETACHED = subprocess.CREATE_NO_WINDOW  # Out of reach of our console's Ctrl-C and closing.
else:
    _DETACHED = 0


def start(room: str, count: int, limit: int = 0) -> None:
    """Start so many bots. Given a limit, each stays out if the room has that many already."""
    command = [sys.executable, "-m", "goldchase", "--renderer=bot", f"--bots={limit}"]
    for _ in range(count):
        bot = subprocess.Popen(
            [*command, f"--room={room}"],
            cwd=Path(__file__).resolve().parents[2],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=_DETACHED,
        )
        Thread(target=bot.wait, daemon=True).start()
