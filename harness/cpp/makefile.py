"""Learning how a student builds, by running their Makefile with a stand-in for the compiler.

So make itself deals with variables, patterns, subfolders and generated headers. The stand-in,
record.sh, only writes its commands down. They are turned into recipes here.
"""

import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from harness.cpp.recipe import PATH_OPTIONS, Recipe, Unit, is_meaningful
from harness.cpp.sources import is_unit
from harness.cpp.toolchain import Toolchain
from harness.spec.failure import Hang

SECONDS = 10
MOST_COMMANDS = 500
RECORDER = Path(__file__).parent / "record.sh"
COMPILERS = {"g++", "c++", "clang++", "gcc", "cc", "clang"}
ARCHIVERS = {"ar", "ranlib"}  # They would have only empty objects to work on.
VERSIONED_COMPILER = re.compile(r"(?<![\w/-])(?:g\+\+|gcc|clang\+\+|clang)-?\d[\d.]*\b")
COMPILERS_FOLDER = re.compile(r"/[\w/.-]{0,80}bin/(?=[gc]\+\+|g?cc\b|clang)")
TAKES_A_VALUE = (*PATH_OPTIONS, "-D", "-U", "-o", "-x", "-l", "-L", "-MF", "-MT", "-MQ", "-Xlinker")


@dataclass
class Command:
    """One call of the compiler. Its paths are within the submission."""

    folder: PurePosixPath
    units: list[Unit] = field(default_factory=list)
    objects: list[PurePosixPath] = field(default_factory=list)  # and archives
    libraries: list[str] = field(default_factory=list)
    output: PurePosixPath | None = None
    links: bool = True  # a program, and not an object or a library


def recipes(makefile: PurePosixPath, copy: Path, toolchain: Toolchain) -> list[Recipe]:
    """A recipe for each program that this Makefile links, in the submission's `copy`."""
    commands = _record(makefile, copy, toolchain)
    compiled = {
        command.output or command.folder / f"{unit.path.stem}.o": unit
        for command in commands
        for unit in command.units
        if not command.links
    }
    parts = [unit for command in commands if not command.links for unit in command.units]
    found = []
    for link in (command for command in commands if command.links):
        units = [*link.units, *(compiled[path] for path in link.objects if path in compiled)]
        archives = [path for name in link.libraries for path in copy.rglob(f"lib{name}.a")]
        prebuilt = [path for path in link.objects if path not in compiled]
        prebuilt += [PurePosixPath(path.relative_to(copy)) for path in archives]
        recipe = Recipe(
            link.output.name if link.output else "a.out",
            tuple(dict.fromkeys(units)),
            tuple(unit for unit in dict.fromkeys(parts) if unit not in units),
            tuple(link.libraries),
            tuple(prebuilt),
        )
        found.append(recipe)
    return found


def _record(makefile: PurePosixPath, copy: Path, toolchain: Toolchain) -> list[Command]:
    if not shutil.which("make"):
        return []
    stand_ins, log = copy.parent / "stand-ins", copy.parent / "commands"
    stand_ins.mkdir()
    # A compiler that is named by its whole path would pass the stand-in by.
    text = COMPILERS_FOLDER.sub("", (copy / makefile).read_text("latin-1"))
    (copy / makefile).write_text(text, "latin-1")
    for name in COMPILERS | ARCHIVERS | set(VERSIONED_COMPILER.findall(text)):
        shutil.copyfile(RECORDER, stand_ins / name)
        (stand_ins / name).chmod(0o755)
    log.touch()
    toolchain.hand_over(copy.parent)
    environment = {
        "PATH": f"{stand_ins}:/usr/local/bin:/usr/bin:/bin",
        "GOLDCHASE_COMMANDS": str(log),
        "PWD": str(copy / makefile.parent),
    }
    argv = ["make", "--always-make", "--ignore-errors", "--keep-going", "--silent"]
    argv += ["-C", str(copy / makefile.parent), "-f", makefile.name]
    with suppress(Hang):  # The commands up to there may well be enough.
        toolchain.run(argv, copy.parent, environment=environment, seconds=SECONDS)
    if not log.is_file():
        return []
    calls = os.fsdecode(log.read_bytes()).split("\0<end>\0")[:-1][:MOST_COMMANDS]
    return [command for call in calls if (command := _parse(call.split("\0"), copy))]


def _parse(call: list[str], copy: Path) -> Command | None:
    """`call` is the folder, the compiler and its arguments. None if it makes no code."""
    if len(call) < 3 or call[1] in ARCHIVERS or not Path(call[0]).is_relative_to(copy):
        return None
    folder, compiler, *words = call

    def within(word: str) -> PurePosixPath:
        return PurePosixPath(os.path.relpath(Path(folder, word), copy))

    command = Command(within("."))
    flags: list[str] = []
    files: list[tuple[PurePosixPath, str]] = []
    language = ""
    for option, value in _options(words):
        if option in ("-E", "-M", "-MM", "-S", "-fsyntax-only"):
            return None
        if option in ("-c", "-shared"):
            command.links = False
        elif option == "-o":
            command.output = within(value)
        elif option == "-l":
            command.libraries.append(value)
        elif option == "-x":
            language = value
        elif option in PATH_OPTIONS:
            is_searched_for = option == "-include" and not os.path.exists(Path(folder, value))
            flags += [option, value if is_searched_for else os.path.normpath(Path(folder, value))]
        elif is_meaningful(option + value):
            flags.append(re.sub("^--", "-", option + value))
        elif option or ".." in within(value).parts:
            continue
        elif language in ("c", "c++"):
            files.append((within(value), language))
        elif is_unit(path := within(value)):
            files.append((path, "c" if path.suffix == ".c" and "++" not in compiler else "c++"))
        elif path.suffix in (".o", ".a"):
            command.objects.append(path)
    for path, language in files:
        # gcc only warns of a standard for the other language, but clang refuses it.
        suited = [f for f in flags if not f.startswith("-std") or ("++" in f) == ("++" in language)]
        command.units.append(Unit(path, tuple(suited), language, compiler))
    return command


def _options(words: list[str]) -> list[tuple[str, str]]:
    """Each option with its value, whether that is joined on or apart. A file has no option."""
    pairs = []
    rest = iter(words)
    for word in rest:
        if word in TAKES_A_VALUE or word == "--std":
            pairs.append(("-std=" if word == "--std" else word, next(rest, "")))
        elif option := next((each for each in TAKES_A_VALUE if word.startswith(each)), None):
            pairs.append((option, word.removeprefix(option)))
        else:
            pairs.append((word, "") if word.startswith("-") else ("", word))
    return pairs
