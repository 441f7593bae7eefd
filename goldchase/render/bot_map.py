"""A Map that plays by itself."""

import time
from random import Random

from goldchase.bots.brain import Brain
from goldchase.controls import STEPS
from goldchase.render.base import Map, View


class BotMap(Map):
    """Turns a `Brain`'s steps into keys, and sleeps between them."""

    keeps_pace = True

    def __init__(self, board: memoryview, rows: int, cols: int, view: View | None = None) -> None:
        super().__init__(board, rows, cols, view)
        self._brain = Brain(board, cols, self.view, Random())

    def drawMap(self) -> None:
        pass

    def postNotice(self, text: str) -> None:
        pass

    def getKey(self) -> str | None:
        if way := self._brain.decide(time.monotonic()):
            return STEPS[way][0]
        due = self._brain.due
        assert self.view.wait
        self.view.wait((), None if due is None else max(due - time.monotonic(), 0))
        return None
