"""A scratch copy of a submission, in which a recipe is compiled and linked with the kit."""

import itertools
import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from harness.cpp import KIT, SHIM, course_map
from harness.cpp.precompiled import leading_headers
from harness.cpp.recipe import PATH_OPTIONS, Recipe, Unit
from harness.cpp.sources import Sources, is_header
from harness.cpp.toolchain import Toolchain
from harness.driver.machine import MachineError
from harness.spec.failure import Failure

MESSAGE_SIZE = 2000
SOURCES_IN_CRASHES = "/submission"  # shim/crashes.cpp knows the student's files by this
ENDS_THREADS = re.compile(rb"pthread_exit|pthread_cancel|thrd_exit")
REFUSED = re.compile(r"(cannot|can't|unable to) (open output|create) .*(denied|Read-only).*")


class BuildError(Failure):
    """The compiler or the linker refused. Another recipe may do better."""


class LinkError(BuildError):
    """It was the linker."""


class Workspace:
    """A new folder under `parent`, with the sources in `copy`.

    `own_map_h` is the game's header for the course's Map. It is None if the kit's class has
    been put in its place.
    """

    def __init__(
        self,
        sources: Sources,
        main: PurePosixPath,
        toolchain: Toolchain,
        parent: Path,
        *,
        keep_map_h: bool = True,
    ) -> None:
        self._sources, self._main, self._toolchain = sources, main, toolchain
        self._numbers = itertools.count()
        parent.mkdir(parents=True, exist_ok=True)
        self._folder = Path(tempfile.mkdtemp(dir=parent)).resolve()
        self._folder.chmod(0o755)
        (self._folder / "bin").mkdir()
        self.copy = self._folder / "make" / "src"  # make may write only one folder up.
        sources.write(self.copy)
        self.own_map_h = course_map.own_header(sources, main) if keep_map_h else None
        if not self.own_map_h:
            course_map.replace_headers(sources, main, self.copy)
        toolchain.hand_over(self._folder)

    def build(self, recipe: Recipe) -> Path:
        """Link as little as will do: the units, then the spares too, then the student's own Map."""
        program = self._folder / "bin" / recipe.name
        header = self.own_map_h
        units = [unit for unit in recipe.units if not self._is_given(unit) and unit.path != header]
        objects = list(map(self._compile, units))
        if header and (header == self._main or course_map.has_additions(self._sources, header)):
            objects += self._own_map(recipe)
        ends_threads = any(ENDS_THREADS.search(o.read_bytes()) for o in self._folder.glob("*.o"))
        with suppress(LinkError):
            return self._link([*objects, *self._toolchain.fast_linking(ends_threads)], program)

        spares, broken = self._spares(recipe)
        try:
            return self._link([*objects, *spares], program)
        except LinkError as error:
            failure = error
        missing = re.findall(
            r"undefined (?:reference to .|symbol: )(?:\w+::)*(\w*)", failure.output
        )
        if missing or re.search("definition of .Screen::", failure.output):
            with suppress(BuildError):
                if own_map := self._own_map(recipe):
                    return self._link([*objects, *own_map, *spares], program)
        # A file that does not compile is the cause only if it has something that the game lacks.
        for path, compile_error in broken:
            if path in self._sources.files and any(n in self._sources.code(path) for n in missing):
                raise compile_error
        raise failure

    def _is_given(self, unit: Unit) -> bool:
        return unit.path in self._sources.files and self._sources.is_given(unit.path)

    def _spares(self, recipe: Recipe) -> tuple[list[str], list[tuple[PurePosixPath, BuildError]]]:
        """What the linker may draw on, and the files that did not compile, with their errors."""
        objects, broken = [], []
        for unit in recipe.spares:
            try:
                objects += [] if self._is_given(unit) else [self._compile(unit)]
            except BuildError as failure:
                broken.append((unit.path, failure))
        prebuilt = [str(self.copy / p) for p in recipe.prebuilt if p in self._sources.files]
        objects += [path for path in prebuilt if path.endswith(".o")]
        inputs = [path for path in prebuilt if path.endswith(".a")]
        if objects:
            # From an archive the linker takes only what the game calls, so scratch files drop out.
            inputs.insert(0, archive := self._new_file(".a"))
            self._run(["ar", "qcs", archive, *objects], LinkError)
        inputs += [f"-l{name}" for name in recipe.libraries if self._toolchain.has_library(name)]
        return inputs, broken

    def _own_map(self, recipe: Recipe) -> list[str]:
        """What to link so that the student's Map.cpp runs on the shim's Screen."""
        if not self.own_map_h:
            return []
        model = recipe.units[0]
        units = [unit for unit in recipe.units + recipe.spares if self._is_given(unit)]
        if not units:
            given = [path for path in self._sources.units() if self._sources.is_given(path)]
            nearest = self._sources.nearest_first(given, self._main)[:2]
            units = [replace(model, path=path) for path in nearest]
        flags = (*model.flags, "-fno-access-control", "-include", str(self.copy / self.own_map_h))
        units.append(replace(model, path=PurePosixPath(SHIM / "own_map.cpp"), flags=flags))
        return [*map(self._compile, units), "-Wl,--allow-multiple-definition"]

    def _compile(self, unit: Unit) -> str:
        command = [*self._toolchain.compile_command(unit.compiler), *unit.flags]
        made = self._new_file(".o")
        rest = [*self._search_path(unit), f"-fdebug-prefix-map={self.copy}={SOURCES_IN_CRASHES}"]
        rest += ["-fmax-errors=5", "-x", unit.language, "-o", made]
        rest += ["-c", str(self.copy / unit.path)]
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
        # The folders to search are each student's own, and mean nothing to standard headers.
        pairs = zip(("", *unit.flags), unit.flags, strict=False)
        flags = [flag for before, flag in pairs if {before, flag}.isdisjoint(PATH_OPTIONS)]
        command = [*self._toolchain.compile_command(unit.compiler), *flags]
        return self._toolchain.precompiled.header_for(
            leading_headers(self._sources, unit.path), command
        )

    def _search_path(self, unit: Unit) -> list[str]:
        """Folders for headers that are found nowhere else, so that none hides the system's."""
        headers = self._sources.nearest_first(
            list(filter(is_header, self._sources.files)), self._main
        )
        own = dict.fromkeys(self.copy / path.parent for path in [self._main, *headers])
        folders = map(str, [*own, self.copy, KIT, KIT / "no_curses"])
        # Named twice, a folder would lose the place that the Makefile gave it.
        return [f"-idirafter{folder}" for folder in folders if folder not in unit.flags]

    def _link(self, inputs: Sequence[str], program: Path) -> Path:
        self._run(self._toolchain.link_command(inputs, program), LinkError)
        return program

    def _new_file(self, suffix: str) -> str:
        return str(self._folder / f"{next(self._numbers)}{suffix}")

    def _run(self, argv: Sequence[str], kind: type[BuildError] = BuildError) -> None:
        status, output = self._toolchain.run(argv, self._folder)
        if status:
            if refused := REFUSED.search(output):
                raise MachineError(f"{argv[0]} could not do its work: {refused[0]}")
            for folder in (self.copy, SOURCES_IN_CRASHES, self._folder):
                output = output.replace(f"{folder}/", "")
            step = "link" if kind is LinkError else "compile"
            raise kind(f"The game does not {step}.", output=_gist(output))


def _gist(output: str) -> str:
    """The compiler's first errors, without its notes on every overload that it considered."""
    messages = re.split(r"\n(?! )", output)
    errors = [text for text in messages if not re.match("In file included|.*: note: ", text)]
    return "\n".join(errors)[:MESSAGE_SIZE]
