"""Bots playing rounds of a match on paper: the real rules and the real brains, with no waiting."""

from functools import cache
from math import inf
from random import Random
from typing import NamedTuple

from goldchase import paths
from goldchase.board import ALL_GOLD_ALIKE, Grid, gold_squares
from goldchase.bots.brain import SKILLS, Brain
from goldchase.generate import random_map
from tests.support.seeded import Script

NEAREST_FIRST = SKILLS["hard"]._replace(reads_clues=False, cuts_off=False, plans=False)
"""As quick as a hard bot, but it walks to the nearest `$`, carrier or exit without thinking."""
BEGINNER = SKILLS["easy"]._replace(reads_clues=True, flee=(1, 2))
"""A guess at somebody's first match. They are about as slow as an easy bot, but the screen shows
them which pieces are ruled out."""

RANDOM_SIZES = {"random": (18, 78), "narrow random": (18, 38)}
"""The maps that `goldchase random` makes for windows of 80x24 and of 40x24."""

_DEALS = {}
"""Dealing takes longer than playing, so matches on the same map and seed share their deals."""


class PaperBot:
    """A brain that is shown what the game would show it: a view, and all gold alike."""

    def __init__(self, script, number, random, skill=None):
        self._script, self._number, self._status = script, number, None
        self._board, self._view = bytearray(script.board), script.view(number)
        self._brain = Brain(self._board, script.layout.cols, self._view, random, skill)
        self.due = 0.0

    def act(self):
        """Look at the game, and step if it is time to. Says whether it stepped."""
        self._look()
        if way := self._brain.decide(self._script.now):
            self._script.move(self._number, way)
            self._look()
        due = self._brain.due
        self.due = inf if due is None else due
        return bool(way)

    def _look(self):
        script = self._script
        self._board[:] = script.board.translate(ALL_GOLD_ALIKE)
        if script.status is not self._status:
            self._status = script.status
            self._view.update(script.state, self._board, script.layout.cols)
        self._view.update_steps(script.state)


class Played(NamedTuple):
    """How a round went. Players are given by seat."""

    winner: int
    finder: int
    better_start: int | None
    steals: int
    seconds: float


def play_rounds(map_name, skills, rounds, seed=1):
    """Play one long match. Each skill is a name or a `Skill`; the map may be a random one."""
    random, is_random = Random(seed), map_name in RANDOM_SIZES
    layout = random_map(*RANDOM_SIZES[map_name], random) if is_random else map_name
    script = Script(layout, seed, len(skills), wins=rounds + 1, random_maps=is_random)
    script.dealer.deal = _DEALS.setdefault((map_name, seed), cache(script.dealer.deal))
    bots = [
        PaperBot(script, number, random, SKILLS.get(skill, skill))
        for number, skill in enumerate(skills, 1)
    ]
    script.start_match()
    for _ in range(rounds):
        better_start = _better_start(script, len(bots))
        _play_round(script, bots)
        status, story = script.status, script.status.match.story
        yield Played(
            status.winner.seat, story.finder.seat, better_start, story.steals, story.seconds
        )
        script.wait(60)


def _play_round(script, bots):
    status = None
    while not script.status.winner:
        if script.status is not status:  # A real bot is woken by the news.
            status = script.status
            awake = bots
        else:
            awake = [min(bots, key=lambda bot: bot.due)]
            script.now = max(script.now, awake[0].due)
        assert script.now < script.status.match.starts_at + 600, "the round does not end"
        for bot in awake:
            bot.act()


def _better_start(script, players):
    """Who would reach the most pieces first; on a tie, who is nearest to them all on average."""
    grid, pieces = Grid(script.layout.walls, script.layout.cols), list(gold_squares(script.board))
    measures = [paths.Distances(grid, [script.square(seat + 1)]) for seat in range(players)]
    steps = [[measure[piece] for piece in pieces] for measure in measures]
    nearest = [min(column) for column in zip(*steps, strict=True)]
    merits = [(sum(a == b for a, b in zip(own, nearest, strict=True)), -sum(own)) for own in steps]
    return merits.index(max(merits)) if merits.count(max(merits)) == 1 else None
