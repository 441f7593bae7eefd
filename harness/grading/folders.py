"""Telling a folder that holds a class from one that holds a game."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from harness.cpp.sources import GIVEN, Sources, is_unit, looks_like_a_copy
from harness.spec.failure import Failure

# One student's project may have a main in each of several folders with such names.
PROJECT_FOLDER = re.compile(
    r"[._].*|src|sources?|build|tests?|examples?|demos?|starter|client|server|daemon|game", re.I
)
CROWD = 5  # This many games are a class, even beside a source file such as the course's starter.


def games_within(folder: Path) -> list[Path]:
    """A few of the folder's subfolders or files, if they seem to be different students' games."""
    try:
        entries = sorted(folder.iterdir())
    except OSError:
        return []
    has_own = any(is_unit(PurePosixPath(each)) and each.stem not in GIVEN for each in entries)
    inner = [each for each in entries if each.is_dir() and not _is_part_of_a_project(each)]
    if len(inner) == 1 and not has_own and not inner[0].is_symlink():
        return games_within(inner[0])  # An archive often unpacks into one folder.
    least = CROWD if has_own else 2
    games = list(islice(filter(_holds_a_game, inner), least)) if len(inner) >= least else []
    if len(games) == least:
        return games
    return _rival_files(folder) if has_own else []


def _rival_files(folder: Path) -> list[Path]:
    """The folder's own files with a main, if a crowd of them are equally likely to be the game."""
    with suppress(OSError, Failure):
        sources = Sources.read(folder)
        mains = sources.mains()
        rivals = [main for main in mains if sources.merit(main) == sources.merit(mains[0])]
        files = sorted(folder / main for main in rivals if len(main.parts) == 1)
        if len(files) >= CROWD:
            return files
    return []


def _is_part_of_a_project(folder: Path) -> bool:
    name = PurePosixPath(folder.name)
    return bool(PROJECT_FOLDER.fullmatch(name.name)) or looks_like_a_copy(name)


def _holds_a_game(folder: Path) -> bool:
    with suppress(OSError, Failure):
        return bool(Sources.read(folder).mains())
    return False
