"""One sitting: which game is on the screen, the keys that work in all of them, and the pages."""

from collections.abc import Sequence
from datetime import date
from random import Random

from goldchase.terminal import keys
from mastermind import daily
from mastermind.game import Game, Kind
from mastermind.pages import help, menu, stats
from mastermind.pages.page import Page
from mastermind.screen import warm_up
from mastermind.screen.guessing import Guessing
from mastermind.screen.mode import Board, Button, Click, Drag, Event, Mode, Refusal
from mastermind.screen.setting import Setting
from mastermind.store import Store, game_number
from mastermind.store.contents import Saved, Series

_BUTTONS = (
    Button("m", "other games"),
    Button("s", "stats"),
    Button("?", "help"),
    Button("q", "quit"),
)
_UNSHIFTED = {shifted: key for key, shifted in keys.SHIFTED.items()}
_NOT_STORED = "Games with --code or --seed are not stored."


class App:
    """Starts with the game that the `command` line asks for, whose code may be given."""

    def __init__(
        self, command: Kind, store: Store, code: str | None = None, seed: int | None = None
    ) -> None:
        self.page: Page | None = None
        """It covers the board, if there is one."""
        self.quitting = False
        self.finished_daily: Game | None = None
        """The latest that this sitting has shown."""
        self._command = command._replace(source="random") if command.source == "player" else command
        self._store = store
        self._random = Random(seed)
        self._computers_results: list[int] = []
        self._reported = ""
        self.mode = self._first_mode(command, code)
        self._after_event()

    def board(self) -> Board:
        board = self.mode.board()
        return board if self._store.contents.show_count else board._replace(counts=None)

    def buttons(self) -> Sequence[Button]:
        again = [Button("y", "play again")] if self.mode.verdict else []
        return [*self.mode.buttons(), *again, *_BUTTONS]

    def handle(self, event: Event) -> None:
        """Act on an event, or say in the mode's note why not."""
        if isinstance(event, Drag):
            if not self.mode.verdict:
                self.mode.drag(event)
            return
        page, self.page = self.page, None
        if not page:
            self.mode.begin_event()
        try:
            if page:
                self._leave_page(page, event.lower() if isinstance(event, str) else "")
            elif event == "Q":
                self.quitting = True
            elif isinstance(event, str):
                self._press(_UNSHIFTED.get(event, event.lower()))
            elif self.mode.verdict:
                raise Refusal("This game is over.")
            elif isinstance(event, Click):
                self.mode.click(event)
            else:
                self.mode.paste(event.text)
        except Refusal as refusal:
            self.mode.refuse(str(refusal))
        self._after_event()

    def close(self) -> None:
        self.mode.save()
        self._store.close()

    def _leave_page(self, page: Page, key: str) -> None:
        """Any key goes back. After a game, one that leads on from the result does that too."""
        options = menu.options(self.mode.kind) if page.title == menu.TITLE else {}
        if key in options:
            self.mode.begin_event()
            self._switch(options[key].kind)
        elif self.mode.verdict and key in ("y", "m", "s", "v", "p"):
            self.handle(key)
            if self.page and self.page.title == page.title:
                self.page = None

    def _press(self, key: str) -> None:
        mode = self.mode
        match key:
            case keys.ESCAPE if mode.asking:
                mode.say("Carry on.")
            case "q":
                question = "This game is not saved. Press q again to quit in the middle of it."
                self.quitting = not self._would_lose_game() or mode.confirmed("q", question)
            case "?":
                self.page = help.page(mode.kind, mode.help)
            case "m":
                self.page = menu.page(mode.kind, self._menu_footnote())
            case "s":
                self.page = self._stats()
            case "k":
                self._store.set_show_count(shown := not self._store.contents.show_count)
                if not mode.verdict:
                    mode.say(f"The count of possible codes is {'shown' if shown else 'hidden'}.")
            case "v" if isinstance(mode, Guessing):
                self.page = mode.review()
            case "p" if isinstance(mode, Guessing):
                self.page = mode.share()
            case "y" if mode.verdict:
                daily_over = mode.kind.source == "daily"
                self._switch(mode.kind._replace(source="random") if daily_over else mode.kind)
            case "n" if mode.verdict:
                self.quitting = True
            case keys.LEFT | keys.RIGHT | keys.HOME | keys.END:
                mode.press(key)
            case keys.ENTER if mode.verdict:
                pass  # It is most likely the guess's Enter, pressed twice.
            case _ if mode.verdict:
                raise Refusal("This game is over.")
            case _:
                mode.press(key)

    def _after_event(self) -> None:
        mode = self.mode
        if isinstance(mode, Setting) and mode.code:
            saved = self._new(Game(mode.kind, mode.code))
            self._store.save(saved)
            mode = self.mode = Guessing(saved, self._store)
        if isinstance(mode, Guessing) and mode.game.day and mode.game.over:
            self.finished_daily = mode.game
        if self._store.problem not in ("", self._reported):
            mode.say(f"{mode.note} {self._store.problem}".lstrip(), "bad")
        self._reported = self._store.problem

    def _would_lose_game(self) -> bool:
        saved = isinstance(self.mode, Guessing) and self._store.all_written
        return bool(self.mode.board().turns) and not self.mode.verdict and not saved

    def _menu_footnote(self) -> str:
        if isinstance(self.mode, Guessing) and self.mode.game.begun and not self.mode.verdict:
            return "The game that you are in is kept until you choose its kind again."
        return "Choosing another game ends this one." if self._would_lose_game() else ""

    def _stats(self) -> Page:
        self._store.refresh()
        playing = Series.of(self.mode.game) if isinstance(self.mode, Guessing) else None
        note = self._store.problem if self._store.on_disk else f"{_NOT_STORED} In this sitting:"
        return stats.page(self._store.contents.records(), playing, note)

    def _first_mode(self, command: Kind, code: str | None) -> Mode:
        """A command brings back the game that it left, even one that was chosen from the menu."""

        def wanted(saved: Saved) -> bool:
            kind, day = saved.game.kind, saved.game.day
            if day and day != date.today():  # Now that --daily has moved on, it is like any other.
                kind = kind._replace(source="random")
            return command in (saved.command, kind)

        if command.source == "random" and (saved := self._store.resume(wanted)):
            return Guessing(saved._replace(command=command), self._store)
        try:
            return self._open(command, code)
        except Refusal as refusal:
            mode = self._open(command._replace(source="random"))
            mode.say(f"{refusal} Here is an ordinary game.", "bad")
            return mode

    def _switch(self, kind: Kind) -> None:
        game = self.mode.game if isinstance(self.mode, Guessing) else None
        stale = game and game.day not in (None, date.today())
        if kind == self.mode.kind and not self.mode.verdict and not stale:
            raise Refusal("That is the game that you are in.")
        if kind.source == "daily" and kind != self.mode.kind and game and game.day and game.begun:
            raise Refusal("A daily game cannot be changed once it has begun.")
        if kind.source == "player" and not kind.rules.solvable:
            raise Refusal("This game has too many codes for me. Choose a size first.")
        if kind.source == "daily" and not self._store.on_disk:
            raise Refusal(f"{_NOT_STORED} For the daily game, run mastermind --daily.")
        self.mode.save()
        self._store.refresh()
        self.mode = self._open(kind)
        self._store.release_others(self.mode.number if isinstance(self.mode, Guessing) else None)

    def _open(self, kind: Kind, code: str | None = None) -> Mode:
        if kind.source == "player":
            warm_up.wait()
            from mastermind.screen.replying import Replying

            return Replying(kind, code, self._computers_results)
        if kind.source == "daily":
            return Guessing(self._daily(kind.hard), self._store)
        if saved := self._store.resume(lambda saved: saved.game.kind == kind):
            return Guessing(saved._replace(command=self._command), self._store)
        if kind.source == "friend":
            return Setting(kind)
        game = Game(kind, code or kind.rules.random_code(self._random))
        return Guessing(self._new(game), self._store)

    def _new(self, game: Game) -> Saved:
        return Saved(game_number(game.day), game, self._command)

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
