"""Compiling a submission in a scratch copy, and linking it with the kit."""

import itertools
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from harness.cpp import KIT, SHIM, course_map, makefile
from harness.cpp.precompiled import leading_headers
from harness.cpp.recipe import PATH_OPTIONS, Recipe, Unit, guesses
from harness.cpp.sources import Sources, is_header
from harness.cpp.toolchain import Toolchain
from harness.driver.machine import MachineError
from harness.spec.failure import Failure

MOST_MAKEFILES = 3
MESSAGE_SIZE = 2000
SOURCES_IN_CRASHES = "/submission"  # shim/crashes.cpp knows the student's files by this
REFUSED = re.compile(r"(cannot|can't|unable to) (open output|create) .*(denied|Read-only).*")
CURSES_CALL = re.compile(
    r"(error: |identifier |reference to ).(initscr|w?getch|(mv)?w?printw|w?refresh|clear|stdscr"
    r"|(no)?(echo|cbreak)|nodelay|halfdelay|w?timeout|keypad|curs_set|getmaxyx|LINES|COLS|napms)'"
)


class BuildError(Failure):
    """The compiler or the linker refused. Another recipe may do better."""


class Build:
    """The building of the program whose main function is in `main`, under `folder`."""

    def __init__(
        self, sources: Sources, main: PurePosixPath, toolchain: Toolchain, folder: Path
    ) -> None:
        self._sources, self._main, self._toolchain = sources, main, toolchain
        self._top = self._folder = self._copy = folder.resolve()
        self._numbers = itertools.count()
        self._own_map_h: PurePosixPath | None = None
        self._other_programs: list[Recipe] = []

    def game(self) -> Path:
        """Returns the program, or raises the failure of the first way that was tried."""
        failures = []
        for recipe in self._attempts():
            try:
                return self._make(recipe)
            except BuildError as failure:
                failures.append(failure)
        if not self._toolchain.has_curses and CURSES_CALL.search(failures[0].output):
            raise MachineError("this game calls curses; install its headers (libncurses-dev)")
        raise failures[0]

    def companions(self, names: Iterable[str]) -> list[Path]:
        """The Makefile's other programs that go by these names, such as a daemon."""
        built = []
        for recipe in self._other_programs:
            if recipe.name in names:
                with suppress(BuildError):
                    built.append(self._make(recipe))
        return built

    def _attempts(self) -> Iterator[Recipe]:
        """Each recipe that is worth trying, with the copy made ready for it."""
        own_map_h = course_map.own_header(self._sources, self._main)
        for path in self._sources.makefiles(self._main)[:MOST_MAKEFILES]:
            if path.name.lower() == "cmakelists.txt":
                continue
            self._start_afresh(own_map_h)
            recipes = makefile.recipes(path, self._copy, self._toolchain)
            if games := [each for each in recipes if self._main in {u.path for u in each.units}]:
                self._other_programs = [each for each in recipes if each not in games]
                yield games[0]
                break
        guessed = guesses(self._sources, self._main)
        self._start_afresh(own_map_h)
        yield from guessed
        if own_map_h:  # It may be damaged, or older than the game needs.
            self._start_afresh(None)
            yield guessed[0]

    def _start_afresh(self, own_map_h: PurePosixPath | None) -> None:
        """Make a new copy. One that a Makefile has run in may hold links, and is not written to."""
        self._top.mkdir(parents=True, exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(dir=self._top))
        self._folder.chmod(0o755)
        self._copy = self._folder / "make" / "src"  # make may write only one folder up
        (self._folder / "bin").mkdir()
        self._sources.write(self._copy)
        self._own_map_h = own_map_h
        if not own_map_h:
            course_map.replace_headers(self._sources, self._main, self._copy)
        self._toolchain.hand_over(self._folder)

    def _make(self, recipe: Recipe) -> Path:
        """Link as little as will do: the units, then the spares too, then the student's own Map."""
        program = self._folder / "bin" / recipe.name
        header = self._own_map_h
        units = [unit for unit in recipe.units if not self._is_given(unit) and unit.path != header]
        objects = list(map(self._compile, units))
        if header and (header == self._main or course_map.has_additions(self._sources, header)):
            objects += self._own_map(recipe)
        with suppress(BuildError):
            return self._link([*self._toolchain.fast_linking, *objects], program)

        spares, broken = self._spares(recipe)
        try:
            return self._link([*objects, *spares], program)
        except BuildError as error:
            failure = (broken or [error])[0]
            if not re.search(r"undefined (reference|symbol)|definition of .Screen::", error.output):
                raise failure from None
        with suppress(BuildError):
            if own_map := self._own_map(recipe):
                return self._link([*objects, *own_map, *spares], program)
        raise failure

    def _is_given(self, unit: Unit) -> bool:
        return unit.path in self._sources.files and self._sources.is_given(unit.path)

    def _spares(self, recipe: Recipe) -> tuple[list[str], list[BuildError]]:
        """What the linker may draw on, and the errors of files that matter only if it must."""
        objects, broken = [], []
        for unit in recipe.spares:
            try:
                objects += [] if self._is_given(unit) else [self._compile(unit)]
            except BuildError as failure:
                broken.append(failure)
        prebuilt = [str(self._copy / p) for p in recipe.prebuilt if p in self._sources.files]
        objects += [path for path in prebuilt if path.endswith(".o")]
        inputs = [path for path in prebuilt if path.endswith(".a")]
        if objects:
            # From an archive the linker takes only what the game calls, so scratch files drop out.
            inputs.insert(0, archive := self._new_file(".a"))
            self._run(["ar", "qcs", archive, *objects], "does not link")
        inputs += [f"-l{name}" for name in recipe.libraries if self._toolchain.has_library(name)]
        return inputs, broken

    def _own_map(self, recipe: Recipe) -> list[str]:
        """What to link so that the student's Map.cpp runs on the shim's Screen."""
        if not self._own_map_h:
            return []
        model = recipe.units[0]
        units = [unit for unit in recipe.units + recipe.spares if self._is_given(unit)]
        if not units:
            given = [path for path in self._sources.units() if self._sources.is_given(path)]
            nearest = self._sources.nearest_first(given, self._main)[:2]
            units = [replace(model, path=path) for path in nearest]
        flags = (*model.flags, "-fno-access-control", "-include", str(self._copy / self._own_map_h))
        units.append(replace(model, path=PurePosixPath(SHIM / "own_map.cpp"), flags=flags))
        archive = self._new_file(".a")
        self._run(["ar", "qcs", archive, *map(self._compile, units)], "does not link")
        whole = ["-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"]
        return [*whole, "-Wl,--allow-multiple-definition"]

    def _compile(self, unit: Unit) -> str:
        command = [*self._toolchain.command(unit.compiler), *unit.flags]
        made = self._new_file(".o")
        rest = [*self._search_path(unit), f"-fdebug-prefix-map={self._copy}={SOURCES_IN_CRASHES}"]
        rest += ["-fmax-errors=5", "-x", unit.language, "-o", made]
        rest += ["-c", str(self._copy / unit.path)]
        if header := self._precompiled(unit):
            with suppress(BuildError):  # The student is shown the errors of a plain compile.
                self._run([*command, "-include", str(header), *rest])
                return made
        self._run([*command, *rest])
        return made

    def _precompiled(self, unit: Unit) -> Path | None:
        forced = {"-include", "-imacros"} & set(unit.flags)
        if unit.language != "c++" or forced or unit.path not in self._sources.files:
            return None
        pairs = zip(("", *unit.flags), unit.flags, strict=False)
        flags = [flag for before, flag in pairs if {before, flag}.isdisjoint(PATH_OPTIONS)]
        command = [*self._toolchain.command(unit.compiler), *flags]
        return self._toolchain.precompiled.header_for(
            leading_headers(self._sources, unit.path), command
        )

    def _search_path(self, unit: Unit) -> list[str]:
        """Folders for headers that are found nowhere else, so that none hides the system's."""
        headers = self._sources.nearest_first(
            list(filter(is_header, self._sources.files)), self._main
        )
        own = dict.fromkeys(self._copy / path.parent for path in [self._main, *headers])
        folders = map(str, [*own, self._copy, KIT, KIT / "no_curses"])
        # Named twice, a folder would lose the place that the Makefile gave it.
        return [f"-idirafter{folder}" for folder in folders if folder not in unit.flags]

    def _link(self, inputs: Sequence[str], program: Path) -> Path:
        tools = self._toolchain
        argv = [*tools.compiler, *tools.kit, *inputs, *tools.libraries, "-o", str(program)]
        self._run(argv, "does not link")
        return program

    def _new_file(self, suffix: str) -> str:
        return str(self._folder / f"{next(self._numbers)}{suffix}")

    def _run(self, argv: Sequence[str], problem: str = "does not compile") -> None:
        status, output = self._toolchain.run(argv, self._folder)
        if status:
            if refused := REFUSED.search(output):
                raise MachineError(f"{argv[0]} could not do its work: {refused[0]}")
            for folder in (self._copy, SOURCES_IN_CRASHES, self._folder):
                output = output.replace(f"{folder}/", "")
            raise BuildError(f"The game {problem}.", output=_gist(output))


def _gist(output: str) -> str:
    """The compiler's first errors, without its notes on every overload that it considered."""
    messages = re.split(r"\n(?! )", output)
    errors = [text for text in messages if not re.match("In file included|.*: note: ", text)]
    return "\n".join(errors)[:MESSAGE_SIZE]
