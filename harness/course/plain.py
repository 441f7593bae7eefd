"""A plain download, which has a folder or an archive for each student.

No course system has named these, so `ada/src/` and `section 1/ada/` have the same shape. This
tells them apart by the gradebook if there is one, and otherwise by their names and contents.
"""

import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from harness.course.archives import ARCHIVE_SUFFIX, File, Unreadable
from harness.course.systems import SYSTEMS
from harness.course.systems.base import Student
from harness.cpp.sources import is_unit
from harness.grading.folders import one_for_each_owner, owner

PLAIN = "plain"
SECTION = re.compile(
    r"(?i)(sec(tion)?|tutorial|recitation|lab|class)([\W_]*\d+[a-z]?|[\W_]+[a-z]|(?-i:[A-Z]))"
    r"|((mon|tues|wednes|thurs|fri)day|morning|afternoon|evening)([\W_]*\d.*|[\W_][ap]m)?"
)


def students(files: Sequence[File]) -> list[Student]:
    """ada/ and ada.zip may be two people, so they are kept apart."""
    found: dict[str, Student] = {}
    for file in files:
        entry = file.path.parts[0]
        is_folder = file.is_folder or len(file.path.parts) > 1
        if entry != ".." and (is_folder or ARCHIVE_SUFFIX.search(entry)):
            name = entry if is_folder else _stem(entry) or entry
            found.setdefault(entry, Student(name, name)).add(file, "" if is_folder else entry)
    return list(found.values())


def _stem(name: str) -> str:
    return ARCHIVE_SUFFIX.sub("", name)


def _may_be_work(file: File) -> bool:
    return is_unit(file.path) or bool(ARCHIVE_SUFFIX.search(file.path.name))


def unclaimed(files: Sequence[File], students: Sequence[Student]) -> list[str]:
    """The names at the top of these files that belong to none of the students."""
    claimed = {entry for student in students for entry in student.entries}
    paths = [file.path for file in files if file.path.parts[0] not in claimed]
    return sorted({str(path) if path.parts[0] == ".." else path.parts[0] for path in paths})


def holds_a_download(files: Sequence[File]) -> bool:
    """Whether what seems to be one student's files is a course system's download of a class."""
    names = {part for file in files if _may_be_work(file) for part in file.path.parts}
    return any(
        system.count_students(filter(None, map(system.pattern.fullmatch, names))) > 1
        for system in SYSTEMS
    )


def is_a_class(folders: Sequence[Student], files: Sequence[File]) -> bool:
    """Whether the folders and archives among these files are students, and not parts of a game."""
    people = [folder for folder in folders if owner(folder.name)]
    with_work = sum(any(map(_may_be_work, person.files)) for person in people)
    return with_work > 1 or (with_work == 1 and len(people) > 1 and not _has_loose_source(files))


def is_one_game(files: Sequence[File]) -> bool:
    """Whether these are a game's own files and folders, with no student's beside them."""
    names = {
        file.path.parts[0]
        for file in files
        if ARCHIVE_SUFFIX.search(file.path.name) or (is_unit(file.path) and file.path.parent.name)
    }
    # test1/ and test2/ are two games, unless they lie beside the sources that they test.
    are_numbered = sum(_stem(name)[-1:].isdecimal() for name in names) > 1
    if any(map(owner, names)) or (are_numbered and not _has_loose_source(files)):
        return False
    return any(is_unit(file.path) for file in files)


def _has_loose_source(files: Sequence[File]) -> bool:
    return any(is_unit(file.path) and not file.path.parent.name for file in files)


def out_of_sections(
    folders: list[Student], roster: Collection[str]
) -> tuple[list[Student], list[str]]:
    """The students in these folders, and the files in sections that belong to no student."""
    known = {name.casefold() for name in roster}
    contents = [students(folder.files) for folder in folders]
    all_named_so = len(folders) > 1 and all(SECTION.fullmatch(folder.name) for folder in folders)
    all_are_sections = all_named_so and any(contents)

    def is_section(folder: Student, members: list[Student]) -> bool:
        if folder.id.casefold() in known or holds_a_download(folder.files):
            return False
        people = [member for member in members if owner(member.name)]
        in_gradebook = [member for member in people if member.id.casefold() in known]
        is_named_so = bool(people and SECTION.fullmatch(folder.name))
        return all_are_sections or is_named_so or 2 * len(in_gradebook) >= max(1, len(people))

    found, strays = [], []
    for folder, members in zip(folders, contents, strict=True):
        if is_section(folder, members):
            found += members
            strays += [f"{folder.name}/{name}" for name in unclaimed(folder.files, members)]
        else:
            found.append(folder)
    for student in found:
        student.may_be_a_section = student.id.casefold() not in known
    return found, strays


def inner_name(name: str, paths: Collection[PurePosixPath], games: list[PurePosixPath]) -> str:
    """Look inside the folder or archive called `name`, which may be a student or a section.

    `paths` has all that it holds, and `games` the folders with a program. Archives count as
    folders. Raises Unreadable if it seems to hold several people. If the game is in a folder that
    could be named after someone else, returns that folder's name.
    """
    common = PurePosixPath(posixpath.commonpath(games or [PurePosixPath()]))
    depth = len(common.parts)
    refuse_several({_stem(game.parts[depth]) for game in games if len(game.parts) > depth})

    for depth, part in enumerate(common.parts):
        if owner(_stem(part)) and set(owner(_stem(part))).isdisjoint(owner(name)):
            above = PurePosixPath(*common.parts[:depth])
            beside = [path.relative_to(above) for path in paths if above in path.parents]
            if not any(is_unit(path) for path in beside if len(path.parts) == 1):
                refuse_several({_stem(path.parts[0]) for path in beside if len(path.parts) > 1})
            return _stem(part)
    return ""


def refuse_several(names: Iterable[str]) -> None:
    if len(people := one_for_each_owner(names)) > 1:
        raise Unreadable(f"It holds work that may be different students': {some(people)}.")


def some(names: Sequence[str]) -> str:
    """The first few, for a message."""
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return ", ".join(names[:3]) + more
