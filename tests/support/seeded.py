"""A game played on paper by the real rules, with a clock that the caller moves.

With the same seed as a real game, it finds the keys that steer that one.
"""

from goldchase import catalog, paths, rules
from goldchase.board import FOOL, NOWHERE, ONLY_WALLS, Grid, Layout, neighbour, survey
from goldchase.controls import STEPS
from goldchase.rules import match
from goldchase.rules.deal import Dealer
from goldchase.state import Occupant, Options, Setup, State
from goldchase.view import View


class Script:
    """Players are numbered from 1, as on the screen. Given `wins`, it starts in a match's lobby."""

    def __init__(self, map_name, seed, players=1, wins=None, **options):
        self.layout = map_name if isinstance(map_name, Layout) else catalog.load(str(map_name))
        self.setup = Setup("paper", self.layout, seed, Options(**options))
        self.state, self.board, self.now = State(), bytearray(self.layout.walls), 100.0
        self.dealer, self._last_token = Dealer(self.setup), 0
        self.join()
        if wins:
            self.apply(match.open_lobby(self.game, 0))
            self.apply(match.set_wins(wins, self.game, 0))
        for _ in range(players - 1):
            self.join()

    @property
    def game(self):
        return rules.Game(self.setup, self.state, self.board, self.dealer, self.now)

    @property
    def status(self):
        return self.state.status

    @property
    def wins(self):
        return [occupant.wins for occupant in self.status.seats if occupant]

    def square(self, player):
        return self.state.squares[player - 1]

    def view(self, token):
        """What a player or a spectator knows now. Players get the tokens 1, 2 and so on."""
        view = View()
        view.introduce(self.setup, self.status.place_of(token), token)
        view.update(self.state, self.board, self.layout.cols)
        view.update_steps(self.state)
        return view

    def apply(self, outcome):
        """Returns the notices."""
        state = outcome.state
        touched = state.moved_since(self.state)
        if outcome.board is not None:
            self.board[:] = outcome.board
            touched = {*state.squares, state.status.gold} - {NOWHERE}
            if self.setup.options.random_maps:
                walls = outcome.board.translate(ONLY_WALLS)
                self.layout = survey(walls, self.layout.cols, self.layout.gold)
        for square in touched:
            self.board[square] = state.bits(square, self.board[square])
        self.state = state
        return outcome.notices

    def arrange(self, *squares, **status):
        """Put the first players on these squares, and change the status."""
        state = self.state._replace(squares=(*squares, *[NOWHERE] * (5 - len(squares))))
        self.apply(rules.Outcome(state.with_status(**status)))

    def join(self, bot=False, name=None):
        self._last_token += 1
        newcomer = Occupant(self._last_token, name or f"p{self._last_token}", bot)
        return self.apply(rules.join(newcomer, self.game))

    def leave(self, player):
        return self.apply(rules.leave(self.game, player - 1))

    def move(self, player, way):
        return self.apply(rules.move(way, self.game, player - 1))

    def wait(self, seconds):
        """Let time pass, and the match go on."""
        self.now += seconds
        return self.apply(match.tick(self.game))

    def start_match(self):
        """Everyone says that they are ready, and the first round is dealt."""
        for seat, occupant in enumerate(self.status.seats):
            if occupant and not occupant.bot:
                self.ready(seat + 1)
        return self.wait(0)

    def step(self, player, square):
        """Step to a neighbouring square, or NOWHERE, once that is allowed. Returns the key."""
        here, layout = self.square(player), self.layout
        way = next(w for w in STEPS if neighbour(here, w, layout.rows, layout.cols) == square)
        self.now = max(self.now, self.state.next_steps[player - 1])
        self.last_notices = self.move(player, way)
        return STEPS[way][0]

    def walk(self, player, *goals, most=None):
        """The keys to the nearest goal, or the first so many of them."""
        path = paths.shortest(Grid(self.layout.walls, self.layout.cols), self.square(player), goals)
        return "".join(self.step(player, square) for square in path[::-1][:most])

    def take_gold(self, player):
        return self.walk(player, self.status.gold)

    def take_fools_gold(self, player):
        return self.walk(player, *(s for s in self.layout.region if self.board[s] & FOOL))

    def escape(self, player):
        on_exit = self.square(player) in self.layout.exits
        keys = "" if on_exit else self.walk(player, *self.layout.exits)
        return keys + self.step(player, NOWHERE)

    def win(self, player):
        return self.take_gold(player) + self.escape(player)

    def ready(self, player):
        self.apply(rules.ready(self.game, player - 1))
        return "r"


def field(rows, cols, gold=1):
    """A map that is all floor."""
    return survey(bytes(rows * cols), cols, gold)


def playing(layout="tiny", players=2, wins=5, seed=1, **options):
    """A match whose first countdown has just ended."""
    script = Script(layout, seed, players, wins, **options)
    script.start_match()
    script.wait(match.COUNTDOWN)
    return script


def chase(*squares):
    """One row of floor, on which player 1 carries the real gold."""
    script = playing(field(1, 40), len(squares))
    script.arrange(*squares, gold=NOWHERE, carrier=0)
    return script
