"""Finds the game to play for each kind: a saved one, today's, or a new one."""

from datetime import date
from random import Random

from mastermind import daily
from mastermind.game import Game, Kind
from mastermind.screen import warm_up
from mastermind.screen.guessing import Guessing
from mastermind.screen.mode import Mode, Refusal
from mastermind.screen.setting import Setting
from mastermind.store import Store, game_number
from mastermind.store.contents import Saved

NOT_STORED = "Games with --code or --seed are not stored."


class Dealer:
    """`command` is the kind of game that the command line asked for."""

    def __init__(self, command: Kind, store: Store, seed: int | None) -> None:
        self._command = command
        self._owner = command._replace(source="random") if command.source == "player" else command
        """The command that is saved with each game, to bring it back. `--solve` never does that."""
        self._store = store
        self._random = Random(seed)
        self._computers_results: list[int] = []

    def first(self, code: str | None) -> Mode:
        """A command brings back the game that it left, even one that was chosen from the menu."""
        command = self._command

        def wanted(saved: Saved) -> bool:
            kind, day = saved.game.kind, saved.game.day
            if day and day != date.today():  # An earlier day's game counts as an ordinary one.
                kind = kind._replace(source="random")
            return command in (saved.command, kind)

        if command.source == "random" and (saved := self._store.resume(wanted)):
            return self._resumed(saved)
        try:
            mode = self._open(command, code)
        except Refusal as refusal:
            mode = self._open(command._replace(source="random"))
            mode.say(f"{refusal} Here is an ordinary game.", "bad")
        if command.source == "random" and any(
            map(wanted, self._store.contents.unfinished.values())
        ):
            mode.say("Your unfinished game is open in another window. Here is a new one.", "bad")
        return mode

    def switch(self, mode: Mode, kind: Kind) -> Mode:
        """Put the game of `mode` aside, and open one of this kind. It may raise `Refusal`."""
        game = mode.game if isinstance(mode, Guessing) else None
        old_daily = game and game.day not in (None, date.today())
        if kind == mode.kind and not mode.verdict and not old_daily:
            raise Refusal("That is the game that you are in.")
        if kind.source == "daily" and kind != mode.kind and game and game.day and game.begun:
            raise Refusal("A daily game cannot be changed once it has begun.")
        if kind.source == "player" and not kind.rules.solvable:
            raise Refusal("This game has too many codes for me. Choose a size first.")
        if kind.source == "daily" and not self._store.on_disk:
            advice = f"{NOT_STORED} For the daily game, run mastermind --daily."
            raise Refusal(self._store.problem or advice)
        mode.save()
        self._store.refresh()
        mode = self._open(kind)
        self._store.release_others(mode.number if isinstance(mode, Guessing) else None)
        return mode

    def with_code(self, kind: Kind, code: str) -> Guessing:
        """The game whose code a friend has just set. It is saved at once."""
        saved = self._new(Game(kind, code))
        self._store.save(saved)
        return Guessing(saved, self._store)

    def _open(self, kind: Kind, code: str | None = None) -> Mode:
        if kind.source == "player":
            warm_up.wait()
            from mastermind.screen.replying import Replying

            return Replying(kind, code, self._computers_results)
        if kind.source == "daily":
            return Guessing(self._daily(kind.hard), self._store)
        if saved := self._store.resume(lambda saved: saved.game.kind == kind):
            return self._resumed(saved)
        if kind.source == "friend":
            return Setting(kind)
        game = Game(kind, code or kind.rules.random_code(self._random))
        return Guessing(self._new(game), self._store)

    def _resumed(self, saved: Saved) -> Guessing:
        return Guessing(saved._replace(command=self._owner), self._store)

    def _new(self, game: Game) -> Saved:
        return Saved(game_number(game.day), game, self._owner)

    def _daily(self, hard: bool) -> Saved:
        today = date.today()
        saved = self._new(daily.game_of(today, hard))
        free = self._store.claim(saved.number)
        self._store.refresh()
        contents = self._store.contents
        if contents.last_daily and contents.last_daily.day == today:
            return self._new(contents.last_daily)
        if today in contents.dailies:
            raise Refusal(f"You have played the daily game for {today}.")
        if not free:
            raise Refusal("Today's game is open in another window.")
        return contents.unfinished.get(saved.number, saved)
