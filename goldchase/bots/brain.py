"""How a bot plays. It has a player's view, and a board on which all gold looks alike.

In a match every bot has the pace that the rules give to everyone. The skills differ as people do:
in how long they take to react and to turn a corner, and in how far they think ahead.
"""

from collections.abc import Sequence
from random import Random

from goldchase import paths
from goldchase.board import (
    FOOL,
    NOWHERE,
    ONLY_WALLS,
    WALL,
    WAYS,
    Direction,
    Grid,
    gold_squares,
    neighbour,
)
from goldchase.bots.tactics import MOST_SQUARES, Tactics
from goldchase.records import Record
from goldchase.view import View

Pause = tuple[float, float]
"""The least and the most seconds."""


class Skill(Record):
    """One way of playing."""

    react: Pause
    """When a round of a match starts, and when somebody else gets the real gold."""
    flee: Pause
    """After finding the real gold, to choose an exit."""
    think: Pause
    """After finding fool's gold in a match, as a person needs to take in the clue."""
    turn: Pause
    """At each corner, in a match."""
    free_step: Pause
    """Between steps in free play, where the rules set no pace."""
    reads_clues: bool
    cuts_off: bool
    """Whether it runs to where the carrier is going, and not to where they are."""
    plans: bool
    """Whether it weighs which piece and which exit to go for. Otherwise it takes the nearest."""


SKILLS = {
    "easy": Skill(
        react=(0.9, 1.6),
        flee=(1.9, 2.8),
        think=(1.4, 2.2),
        turn=(0.35, 0.75),
        free_step=(0.2, 0.36),
        reads_clues=False,
        cuts_off=False,
        plans=False,
    ),
    "normal": Skill(
        react=(0.45, 0.8),
        flee=(0.45, 0.8),
        think=(1.2, 1.8),
        turn=(0.2, 0.4),
        free_step=(0.11, 0.21),
        reads_clues=True,
        cuts_off=True,
        plans=False,
    ),
    "hard": Skill(
        react=(0.35, 0.6),
        flee=(0.35, 0.55),
        think=(0.9, 1.4),
        turn=(0.1, 0.25),
        free_step=(0.08, 0.13),
        reads_clues=True,
        cuts_off=True,
        plans=True,
    ),
}

FREE_START: Pause = (1.5, 2.5)
"""At the start of a round of free play, while people look for their markers."""

_LOOKAHEAD = 6
"""How many steps ahead a carrier looks for somebody in its way."""


class Brain:
    """Call `decide` whenever the game has changed, and again at `due`."""

    def __init__(
        self,
        board: Sequence[int],
        cols: int,
        view: View,
        random: Random,
        skill: Skill | None = None,
    ) -> None:
        """Without a `skill`, it plays with the one that the room has chosen."""
        self._board, self._rows, self._cols = board, len(board) // cols, cols
        self._view, self._random, self._own_skill = view, random, skill
        self._walls = b""
        self._deal = 0
        self._carrier: int | None = None
        self._path: list[int] = []
        """The squares that it means to step on, the next one last."""
        self._steps_to_replan = 0
        self._heading: Direction | None = None
        self._paused_until = 0.0

    @property
    def due(self) -> float | None:
        """When it means to step next; None while it has nothing to play for."""
        view = self._view
        if view.winner or self._here == NOWHERE or not (view.gold_left or view.carrier):
            return None
        return max(self._paused_until, view.next_step)

    def decide(self, now: float) -> Direction | None:
        """The step to take now, if any."""
        view, skill = self._view, self._skill
        self._take_in_news(now)
        if (due := self.due) is None or now < due:
            return None
        way = self._choose_step()
        heading, self._heading = self._heading, way
        if way is None:
            self._pause(now, skill.think)
            return None
        if view.match and heading not in (None, way):
            self._pause(now, skill.turn)
            return None
        if not view.match:
            self._pause(now, skill.free_step)
        reaches_a_piece = self._path and self._board[self._path.pop()] & FOOL
        if reaches_a_piece and not view.carrier:
            self._pause(now, skill.think if view.match else skill.react)
            self._path, self._heading = [], None
        return way

    @property
    def _skill(self) -> Skill:
        return self._own_skill or SKILLS[self._view.skill]

    @property
    def _here(self) -> int:
        assert self._view.number
        return self._view.squares[self._view.number - 1]

    def _pause(self, start: float, pause: Pause) -> None:
        self._paused_until = max(self._paused_until, start + self._random.uniform(*pause))

    def _take_in_news(self, now: float) -> None:
        """After a new deal, or when the real gold changes hands, drop the plan and pause."""
        view, skill = self._view, self._skill
        if view.deal != self._deal:
            self._learn_walls()
            self._paused_until = 0.0
            if view.match:
                self._pause(view.match.starts_at, skill.react)
            else:
                self._pause(now, FREE_START)
        elif view.carrier != self._carrier:
            self._paused_until = now  # This ends the pause that it makes on reaching any piece.
            if view.carrier != view.number:
                self._pause(now, skill.react)
            elif self._carrier is None:  # A thief does not wait for its victim to recover.
                self._pause(now, skill.flee)
        else:
            return
        self._deal, self._carrier = view.deal, view.carrier
        self._path, self._heading = [], None

    def _learn_walls(self) -> None:
        walls = bytes(self._board).translate(ONLY_WALLS)
        if walls != self._walls:
            self._walls, self._grid = walls, Grid(walls, self._cols)
            is_small = len(walls) <= MOST_SQUARES
            self._tactics = Tactics(self._grid, self._view.exits) if is_small else None

    def _choose_step(self) -> Direction | None:
        """The next step of the plan, which is made anew if it no longer holds."""
        view, here = self._view, self._here
        around = {neighbour(here, way, self._rows, self._cols): way for way in WAYS}
        if view.carrier == view.number and NOWHERE in around:
            return around[NOWHERE]
        if not self._path or self._path[-1] not in around or not self._is_plan_good():
            self._path = self._plan(here)
            self._steps_to_replan = len(self._path) // 3  # Far from its goal, a plan lasts longer.
        self._steps_to_replan -= 1
        if self._path:
            return around[self._path[-1]]
        # What it wants is under its feet, so it must step off and on again.
        floor = [s for s in around if s != NOWHERE and not self._board[s] & WALL]
        return around[self._random.choice(floor)] if floor else None

    def _is_plan_good(self) -> bool:
        view = self._view
        if view.carrier is None:
            return bool(self._board[self._path[0]] & FOOL)
        if view.carrier == view.number:
            return self._danger().isdisjoint(self._path[-_LOOKAHEAD:])
        return self._steps_to_replan > 0

    def _plan(self, here: int) -> list[int]:
        view, skill = self._view, self._skill
        tactics = self._tactics if view.match else None
        if view.carrier is None:
            pieces = suspects = list(gold_squares(self._board))
            if view.clue and skill.reads_clues:
                suspects = [piece for piece in pieces if view.clue.holds(piece, self._cols)]
            if tactics and skill.plans:
                suspects = tactics.best_piece(here, pieces, suspects, self._others())
            return paths.shortest(self._grid, here, suspects)
        if view.carrier != view.number:
            carrier = view.squares[view.carrier - 1]
            goal = tactics.cut_off(here, carrier) if tactics and skill.cuts_off else carrier
            return paths.shortest(self._grid, here, [goal])
        exits = view.exits
        if tactics and skill.plans:
            exits = tactics.safest_exits(here, self._others())
        clear = paths.shortest(self._grid, here, exits, self._danger())
        return clear or paths.shortest(self._grid, here, exits)

    def _others(self) -> list[int]:
        """Where the other players stand."""
        view = self._view
        return [s for n, s in enumerate(view.squares, 1) if n != view.number and s != NOWHERE]

    def _danger(self) -> set[int]:
        """The squares on which a carrier would be within a step of being robbed."""
        others = self._others() if self._view.steal else []
        near = {neighbour(s, way, self._rows, self._cols) for s in others for way in WAYS}
        return {*others, *near} - {NOWHERE}
