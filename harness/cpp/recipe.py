"""What to compile and link for one program, and a guess at that where no Makefile says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from harness.cpp.sources import Sources

STANDARDS = ["-std=gnu++17", "-std=gnu++11", "-std=gnu++98", "-std=gnu++20"]

# Options that decide what the code means. The rest are about warnings, output and tools, or would
# not suit the kit: another word size or ABI, a sanitizer, a profiler.
PATH_OPTIONS = ("-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros")
MEANINGFUL = re.compile(r"-(-?std=.+|ansi|trigraphs|[DU].+|O.*|f.+|m.+|Wno-.+)")
UNSUITABLE = re.compile(
    r"-f(sanitize|lto|profile|test-cov|plugin|diagnostics|color|max-err|dump|syntax|use-ld|openmp"
    r"|.*prefix-map|.*-char\w*=UTF-16)|-m(x?32|16)|-D(_GLIBCXX_USE_CXX11_ABI|_TIME_BITS)"
)
# As the same options look in a Makefile's or CMake's text, without the shell's quoting.
WRITTEN = re.compile(r"(?<![^\s=(\"])-?(-std=(?:c|gnu)\+\+\w+|-D\w+(?:=\w+)?|-fpermissive|-O\w)\b")


@dataclass(frozen=True)
class Unit:
    """One run of the compiler. `path` is within the submission."""

    path: PurePosixPath
    flags: tuple[str, ...] = ()
    language: str = "c++"
    compiler: str = ""  # the one that the Makefile names


@dataclass(frozen=True)
class Recipe:
    name: str  # of the program
    units: tuple[Unit, ...]  # these are linked whole
    spares: tuple[Unit, ...] = ()  # these only if the game calls them
    libraries: tuple[str, ...] = ()  # as after -l
    prebuilt: tuple[PurePosixPath, ...] = ()  # objects and archives that came without a source


def is_meaningful(option: str) -> bool:
    return bool(MEANINGFUL.fullmatch(option)) and not UNSUITABLE.match(option)


def _written_flags(sources: Sources, main: PurePosixPath) -> list[str]:
    """The options that can be seen in the Makefile or CMakeLists.txt without running it."""
    text = sources.makefile_text(main)
    flags = WRITTEN.findall(text)
    flags += [
        f"-std=gnu++{year}" for year in re.findall(r"(?:CXX_STANDARD\s+|cxx_std_)(\d+)", text)
    ]
    for words in re.findall(r"compile_definitions\s*\((?:\w+\s+P[A-Z]+\s)?([^)]*)", text):
        flags += [f"-D{word}" for word in words.split() if re.fullmatch(r"\w+(=\w+)?", word)]
    return [flag for flag in dict.fromkeys(flags) if is_meaningful(flag)]


def guesses(sources: Sources, main: PurePosixPath) -> list[Recipe]:
    """The main file with every helper as a spare, under each standard in turn."""
    written = _written_flags(sources, main)
    flags = [flag for flag in written if not flag.startswith("-std")]
    standards = dict.fromkeys([flag for flag in written if flag not in flags][:1] + STANDARDS)
    return [_guess(sources, main, standard, flags) for standard in standards]


def _guess(sources: Sources, main: PurePosixPath, standard: str, flags: Sequence[str]) -> Recipe:
    helpers = sources.helpers(main)
    spares = [Unit(path, (standard, *flags)) for path in helpers]
    # A .c file may have been meant for gcc or for g++, and the linker takes whichever is called.
    spares += [Unit(path, tuple(flags), "c") for path in helpers if path.suffix == ".c"]
    libraries = re.findall(r"(?<!\S)-l([\w+.-]+)", sources.makefile_text(main))
    return Recipe("game", (Unit(main, (standard, *flags)),), tuple(spares), tuple(libraries))
