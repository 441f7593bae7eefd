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
    """A few of the folder's subfolders, if they seem to be different students' games."""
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
    return games if len(games) == least else []


def _is_part_of_a_project(folder: Path) -> bool:
    name = PurePosixPath(folder.name)
    return bool(PROJECT_FOLDER.fullmatch(name.name)) or looks_like_a_copy(name)


def _holds_a_game(folder: Path) -> bool:
    with suppress(OSError, Failure):
        return bool(Sources.read(folder).mains())
    return False
