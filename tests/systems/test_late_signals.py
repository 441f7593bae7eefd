"""A signal that comes so late that the game has all but gone to sleep must still wake it."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

LATE = """
import signal
from contextlib import suppress
from goldchase.render import base, test_map
from goldchase.terminal.signals import Quit

def come_too_late():
    with suppress(Quit):
        signal.raise_signal(signal.SIGTERM)

class Reading(test_map.TestMap):
    def getKey(self):
        come_too_late()
        return super().getKey()

class Waiting(base.Map):
    drawMap = postNotice = lambda *_: None

    def getKey(self):
        come_too_late()
        self.view.wait((), None)
"""


@pytest.mark.parametrize("renderer", ["Reading", "Waiting"])
def test_it_ends_the_game(launch, tmp_path, renderer):
    (tmp_path / "late.py").write_text(LATE)
    assert launch("tiny", f"--renderer=late:{renderer}", cwd=tmp_path).wait() == (0, "")
