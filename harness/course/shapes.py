"""Telling one student's folders from a folder of students, where no course system has named them.

`ada/src/` and `section 1/ada/` have the same shape, so this goes by their names and contents.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from harness.course import systems
from harness.course.archives import ARCHIVE_SUFFIX, File
from harness.course.systems import Student
from harness.cpp.sources import is_unit

PART_OF_A_GAME = re.compile(
    r"(?i)src|sources?|include|libs?|tests?|build|cmake-build-.*|bin|docs?|report|maps?|screenshots"
    r"|examples?|demo|starter|client|server|daemon|old|backup|final"
    r"|(game|gold[\W_]?chase|project|phase|part|version|v)[\W_]?\d?"
)
SECTION = re.compile(r"(?i)(sec(tion)?|tutorial|lab|class)[\W_]*(\d+[a-z]?|[a-z])")


def is_a_class(students: Sequence[Student], files: Sequence[File]) -> bool:
    """Whether the folders and archives among these files are students, and not parts of a game."""
    people = [student for student in students if not PART_OF_A_GAME.fullmatch(student.name)]
    with_work = sum(any(map(systems.may_be_work, person.files)) for person in people)
    return with_work > 1 or (with_work == 1 and len(people) > 1 and not _has_loose_source(files))


def is_one_game(files: Sequence[File]) -> bool:
    """Whether these are a game's own files and folders, with no student's beside them."""
    names = {
        file.path.parts[0]
        for file in files
        if ARCHIVE_SUFFIX.search(file.path.name) or (is_unit(file.path) and file.path.parent.name)
    }
    has_sources = any(is_unit(file.path) for file in files)
    return has_sources and all(map(PART_OF_A_GAME.fullmatch, names))


def _has_loose_source(files: Sequence[File]) -> bool:
    return any(is_unit(file.path) and not file.path.parent.name for file in files)


def out_of_sections(
    folders: list[Student], roster: Collection[str]
) -> tuple[list[Student], list[str]]:
    """The students of a plain download, and the files in its sections that are nobody's.

    The folders are sections if all are named so, or if the gradebook has only the names in them.
    Anyone whom the gradebook does not vouch for is marked as perhaps a section.
    """
    known = {name.casefold() for name in roster}

    def how_many_known(students: Iterable[Student]) -> int:
        return sum(student.id.casefold() in known for student in students)

    members = [systems.plain(folder.files, roster) for folder in folders]
    everyone = [student for section in members for student in section]
    named_so = len(folders) > 1 and all(SECTION.fullmatch(folder.name) for folder in folders)
    mostly_known = 2 * how_many_known(everyone) > len(everyone)
    are_sections = everyone and not how_many_known(folders) and (named_so or mostly_known)

    students, strays = [], []
    for folder, section in zip(folders, members, strict=True):
        is_section = are_sections and (section or named_so)
        if is_section and not systems.name_several_students(folder.files):
            students += section
            strays += [f"{folder.name}/{name}" for name in systems.nobodys(folder.files, section)]
        else:
            students.append(folder)
    for student in students:
        student.may_be_a_section = student.id.casefold() not in known
    return students, strays


def side_by_side(games: Collection[PurePosixPath]) -> list[str]:
    """Given the folders and archives that hold a program, those that may be different people's."""
    depth = len(PurePosixPath(posixpath.commonpath(games or [PurePosixPath()])).parts)
    names = {game.parts[depth] for game in games if len(game.parts) > depth}
    return sorted(n for n in names if not PART_OF_A_GAME.fullmatch(ARCHIVE_SUFFIX.sub("", n)))
