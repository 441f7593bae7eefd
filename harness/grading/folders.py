"""Telling a folder with several students' games from one student's project.

`ada/` beside `bob/` has the same shape as `src/` beside `tests/`, and `ada.cpp` beside `bob.cpp`
the same as `game.cpp` beside `demo.cpp`. So this goes by the names, and by the Makefile.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from harness.cpp.sources import GIVEN, Sources, is_makefile, is_unit, looks_like_a_copy
from harness.spec.failure import Failure

# Words for a project or a part of one. They may be run together, as in "mygoldchase".
PROJECT_WORD = re.compile(
    r"[pv]|((gold(.?chase|.?rush)?|mine|game|map|my|the|proj(ect)?|prg|prog(ram)?|assignment|hw"
    r"|homework|phase|part|stage|version|new|final|master|main|solution|code|work|src|source"
    r"|include|lib|test|build|cmake|debug|release|bin|obj|doc|report|writeup|note|screenshot"
    r"|image|file|tool|example|sample|demo|starter|client|server|daemon)s?)+"
)
COPY_WORD = re.compile(r"copy|backup|conflict(ed)?|old|bak|orig(inal)?|te?mp")
# A course's number, and the number that a browser gives to a second download.
NOT_A_NAME = re.compile(r"(?i)cs(ci)?[\W_]*\d{3}(?!\d)|\(\d+\)|^submission$")
CROWD = 5  # This many games are a class, even beside a Makefile that builds a game of its own.


def owner(name: str) -> tuple[str, ...]:
    """The words of a name that could be a student's: ("ada",) for Ada_hw2, and none for src."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", NOT_A_NAME.sub(" ", name))
    words = re.findall(r"gold[\W_](?:chase|rush)|[^\W\d_]+|\d+", spaced.casefold())
    if any(map(COPY_WORD.fullmatch, words)):
        return ()
    kept, follows_project_word = [], False
    for word in words:
        is_version = follows_project_word and word.isdecimal() and len(word) <= 2
        follows_project_word = is_version or bool(PROJECT_WORD.fullmatch(word))
        if not follows_project_word:
            kept.append(word)
    return tuple(kept)


def one_for_each_owner(names: Iterable[str]) -> list[str]:
    """The names that could be students', with only the first of ada_v1 and ada_v2."""
    by_owner = {owner(name): name for name in sorted(names, reverse=True)}
    return sorted(name for words, name in by_owner.items() if words)


def rival_files(sources: Sources) -> list[PurePosixPath]:
    """The files that lie side by side and seem to be different students' games, if any do."""
    mains = sources.mains()
    beside = {main.stem: main for main in mains if main.parent == mains[0].parent}
    rivals = one_for_each_owner(beside)
    if len(rivals) < 2:
        return []
    best, is_in_makefile, *_ = sources.merit(mains[0])
    equals = sum(sources.merit(beside[name])[0] == best for name in rivals)
    # One student's game may have an experiment beside it, which is plainly less of a game.
    is_a_class = not is_in_makefile and (equals > 1 or (equals == 1 and len(rivals) > 2))
    return [beside[name] for name in rivals] if is_a_class or len(rivals) >= CROWD else []


def games_within(folder: Path) -> list[Path]:
    """A few of the folder's subfolders or files, if it holds several games and not just one."""
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        return []
    files = [e.stem for e in entries if is_unit(PurePosixPath(e)) and e.stem not in GIVEN]
    folders = [e.name for e in entries if e.is_dir() and not e.name.startswith((".", "__MACOSX"))]
    if files or any(is_makefile(PurePosixPath(entry)) for entry in entries):
        return _games_beside_sources(folder, files, one_for_each_owner(folders))
    # With no game at the top, nothing says whether stage1/ or stage2/ is meant.
    inner = [name for name in folders if owner(name) or _is_a_stage(name)] or folders[:1]
    if len(inner) == 1:  # An archive often unpacks into one folder.
        return [] if (folder / inner[0]).is_symlink() else games_within(folder / inner[0])
    games = list(islice(_holding_games(folder / name for name in inner), 2))
    return games if len(games) == 2 else []


def _is_a_stage(name: str) -> bool:
    return name[-1].isdecimal() and not looks_like_a_copy(PurePosixPath(name))


def _games_beside_sources(folder: Path, files: list[str], folders: list[str]) -> list[Path]:
    """What is at the top may be one student's game, the course's starter, or a class."""
    if len(folders) < 2 and len(one_for_each_owner(files)) < 2:
        return []
    sources = _read(folder)
    least = CROWD if _builds_a_game(sources) else 2
    games = list(islice(_holding_games(folder / name for name in folders), least))
    return games if len(games) == least else [folder / file for file in rival_files(sources)]


def _builds_a_game(sources: Sources) -> bool:
    """Whether the Makefile at the top names a program with shared memory, as no starter has."""
    for main in sources.mains():
        _, is_in_makefile, has_ipc, _ = sources.merit(main)
        if is_in_makefile and has_ipc and not sources.makefiles(main)[0].parent.name:
            return True
    return False


def _holding_games(folders: Iterable[Path]) -> Iterator[Path]:
    return (folder for folder in folders if _read(folder).mains())


def _read(folder: Path) -> Sources:
    with suppress(OSError, Failure):
        return Sources.read(folder)
    return Sources({})
