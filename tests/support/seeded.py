"""A game played on paper, to find the keys that steer a real one with the same seed."""

from goldchase import catalog, paths, rules
from goldchase.board import FOOL, NOWHERE, Grid, neighbour
from goldchase.controls import STEPS
from goldchase.deal import deal
from goldchase.state import Occupant, Setup, State


class Script:
    """Players are numbered from 1, as on the screen."""

    def __init__(self, map_name, seed, players=1, steal=False):
        self.layout = catalog.load(str(map_name))
        self.game = rules.Game(Setup("paper", self.layout, seed, steal), State(), self.layout.walls)
        for _ in range(players):
            self.join()

    @property
    def state(self):
        return self.game.state

    def square(self, player):
        return self.state.squares[player - 1]

    def apply(self, outcome):
        (setup, old, board), state = self.game, outcome[0]
        touched = state.moved_since(old)
        if state.round != old.round:
            board = bytearray(deal(setup, state.round).board)
            touched = {*state.squares, state.gold} - {NOWHERE}
        for square in touched:
            board[square] = state.bits(square, board[square])
        self.game = rules.Game(setup, state, board)
        return outcome[1]

    def join(self, bot=False):
        token = 1 + max([0, *self.state.company.tokens])
        return self.apply(rules.join(Occupant(token, f"p{token}", bot), self.game))

    def step(self, player, square):
        """Step to a neighbouring square, or NOWHERE; returns the key."""
        here, layout = self.square(player), self.layout
        way = next(way for way in STEPS if neighbour(here, way, layout.rows, layout.cols) == square)
        self.apply(rules.move(way, self.game, player - 1))
        return STEPS[way][0]

    def walk(self, player, *goals):
        """The keys to the nearest goal."""
        path = paths.shortest(Grid(self.layout.walls, self.layout.cols), self.square(player), goals)
        return "".join(self.step(player, square) for square in reversed(path))

    def take_gold(self, player):
        return self.walk(player, self.state.gold)

    def take_fools_gold(self, player):
        return self.walk(player, *(s for s in self.layout.region if self.game.board[s] & FOOL))

    def escape(self, player):
        on_exit = self.square(player) in self.layout.exits
        keys = "" if on_exit else self.walk(player, *self.layout.exits)
        return keys + self.step(player, NOWHERE)

    def win(self, player):
        return self.take_gold(player) + self.escape(player)

    def restart(self, player):
        self.apply(rules.restart(self.game, player - 1))
        return "r"
