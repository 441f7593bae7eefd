"""The ways of building a game, tried in turn: the student's Makefile first, and then guesses."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath

from harness.cpp import makefile
from harness.cpp.recipe import Recipe, guesses
from harness.cpp.sources import Sources
from harness.cpp.toolchain import Toolchain
from harness.cpp.workspace import BuildError, LinkError, Workspace
from harness.driver.machine import MachineError

MOST_MAKEFILES = 3
MOST_LINK_ERRORS = 2  # Once a guess has compiled too, another standard will not help.
CURSES_CALL = re.compile(
    r"(error: |identifier |reference to ).(initscr|w?getch|(mv)?w?printw|w?refresh|clear|stdscr"
    r"|(no)?(echo|cbreak)|nodelay|halfdelay|w?timeout|keypad|curs_set|getmaxyx|LINES|COLS|napms)'"
)


class Build:
    """The building of the program whose main function is in `main`, under `folder`."""

    def __init__(
        self, sources: Sources, main: PurePosixPath, toolchain: Toolchain, folder: Path
    ) -> None:
        self._sources, self._main, self._toolchain = sources, main, toolchain
        self._new_workspace = partial(Workspace, sources, main, toolchain, folder)
        self._other_programs: list[tuple[Workspace, Recipe]] = []

    def game(self) -> Path:
        """Returns the program, or raises the failure of the first way that was tried."""
        failures = []
        for workspace, recipe in self._ways():
            try:
                return workspace.build(recipe)
            except BuildError as failure:
                failures.append(failure)
            if sum(isinstance(each, LinkError) for each in failures) == MOST_LINK_ERRORS:
                break
        if not self._toolchain.has_curses and CURSES_CALL.search(failures[0].output):
            raise MachineError("this game calls curses; install its headers (libncurses-dev)")
        raise failures[0]

    def companions(self, names: Iterable[str]) -> list[Path]:
        """The Makefile's other programs that go by these names, such as a daemon."""
        built = []
        for workspace, recipe in self._other_programs:
            if recipe.name in names:
                with suppress(BuildError):
                    built.append(workspace.build(recipe))
        return built

    def _ways(self) -> Iterator[tuple[Workspace, Recipe]]:
        yield from self._by_makefile()
        guessed = guesses(self._sources, self._main)
        workspace = self._new_workspace()  # A Makefile may have changed or removed files.
        for recipe in guessed:
            yield workspace, recipe
        if workspace.own_map_h:  # It may be damaged, or older than the game needs.
            yield self._new_workspace(keep_map_h=False), guessed[0]

    def _by_makefile(self) -> Iterator[tuple[Workspace, Recipe]]:
        """The recipe of the nearest Makefile that builds the game, if any does."""
        paths = [p for p in self._sources.makefiles(self._main) if p.name != "CMakeLists.txt"]
        for path in paths[:MOST_MAKEFILES]:
            workspace = self._new_workspace()
            recipes = makefile.recipes(path, workspace.copy, self._toolchain)
            if games := [each for each in recipes if self._main in {u.path for u in each.units}]:
                self._other_programs = [(workspace, each) for each in recipes if each not in games]
                yield workspace, games[0]
                return
