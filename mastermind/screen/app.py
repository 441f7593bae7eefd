"""One run of the full screen: the keys that work in every mode, and the pages that they open."""

from collections.abc import Sequence
from datetime import date

from goldchase.terminal import keys
from mastermind.game import Game, Kind
from mastermind.pages import help, menu, stats
from mastermind.pages.page import Page
from mastermind.screen.dealer import NOT_STORED, Dealer
from mastermind.screen.guessing import Guessing
from mastermind.screen.mode import Board, Button, Click, Drag, Event, Refusal
from mastermind.screen.setting import Setting
from mastermind.store import Store
from mastermind.store.contents import Series

_BUTTONS = (
    Button("m", "other games"),
    Button("s", "stats"),
    Button("?", "help"),
    Button("q", "quit"),
)
_UNSHIFTED = {shifted: key for key, shifted in keys.SHIFTED.items()}


class App:
    """Starts with the kind of game that the command line asks for. Its code may be given."""

    def __init__(
        self, command: Kind, store: Store, code: str | None = None, seed: int | None = None
    ) -> None:
        self.page: Page | None = None
        """It covers the board, if there is one."""
        self._page_key = ""
        """The key that opened it."""
        self.quitting = False
        self.finished_daily: Game | None = None
        """The last finished daily game that was on the screen."""
        self._store = store
        self._dealer = Dealer(command, store, seed)
        self._reported = ""
        """The store's problem, once the player has been told of it."""
        self.mode = self._dealer.first(code)
        self._mention_daily()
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
                self._leave_page(event.lower() if isinstance(event, str) else "")
            elif event == "Q":
                self.quitting = True
            elif isinstance(event, str):
                key = _UNSHIFTED.get(event, event.lower())
                self.page, self._page_key = self._page_for(key), key
                if not self.page:
                    self._press(key)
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

    def _page_for(self, key: str) -> Page | None:
        """The page that `key` opens, if it opens one."""
        match key:
            case "?":
                return help.page(self.mode.kind, self.mode.help)
            case "m":
                return menu.page(self.mode.kind, self._menu_footnote())
            case "s":
                return self._stats()
        return self.mode.page_for(key)

    def _leave_page(self, key: str) -> None:
        """Any key goes back. After a game, the key of another page or of a new game also acts."""
        options = menu.options(self.mode.kind) if self._page_key == "m" else {}
        onward = {button.key for button in self.buttons()} - {self._page_key, "q"}
        if key in options:
            self.mode.begin_event()
            self.mode = self._dealer.switch(self.mode, options[key].kind)
        elif self.mode.verdict and key in onward:
            self.handle(key)

    def _press(self, key: str) -> None:
        mode = self.mode
        match key:
            case keys.ESCAPE if mode.answering:
                mode.say("Carry on.")
            case "q":
                question = "This game is not saved. Press q again to quit in the middle of it."
                self.quitting = not self._would_lose_game() or mode.confirmed("q", question)
            case "k":
                self._store.set_show_count(shown := not self._store.contents.show_count)
                if not mode.verdict:
                    mode.say(f"The count of possible codes is {'shown' if shown else 'hidden'}.")
            case "y" if mode.verdict:
                ordinary = mode.kind._replace(source="random")
                again = ordinary if mode.kind.source == "daily" else mode.kind
                self.mode = self._dealer.switch(mode, again)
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

    def _mention_daily(self) -> None:
        mode, store = self.mode, self._store
        new = mode.kind.source == "random" and mode.tone == "plain" and not mode.board().turns
        if new and store.on_disk and date.today() not in store.contents.dailies:
            mode.say(f"{mode.note} For today's daily game, press m and then d.")

    def _after_event(self) -> None:
        mode = self.mode
        if isinstance(mode, Setting) and mode.code:
            mode = self.mode = self._dealer.with_code(mode.kind, mode.code)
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
            return "If you choose another game, this one waits for you to come back to it."
        return "Choosing another game ends this one." if self._would_lose_game() else ""

    def _stats(self) -> Page:
        self._store.refresh()
        playing = Series.of(self.mode.game) if isinstance(self.mode, Guessing) else None
        note = self._store.problem or (
            "" if self._store.on_disk else f"{NOT_STORED} Since you started:"
        )
        return stats.page(self._store.contents.all_statistics(), playing, note)
