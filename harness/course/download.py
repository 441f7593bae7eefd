"""A bulk download: which system made it, and who handed in what."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from harness.course import archives, plain, submission
from harness.course.archives import Allowance, File, Unreadable
from harness.course.plain import PLAIN
from harness.course.systems import SYSTEMS
from harness.course.systems.base import Student
from harness.spec.failure import Refusal

MOST_FILES, MOST_BYTES, MOST_WRAPPERS = 500_000, 2 << 30, 8
LONGEST_LABEL = 180  # in bytes, to leave room in a file's name


@dataclass
class Download:
    system: str  # a course system's name, or PLAIN
    students: dict[str, Student]  # by label: a unique name that is safe as a file's
    unplaced: list[str]  # the files and folders that belong to no student


@contextmanager
def opened(
    path: Path, roster: Collection[str] = (), leaving_out: Collection[Path] = ()
) -> Iterator[Download]:
    """The students' files can be read within this block. `roster` has the gradebook's ids."""
    count = Allowance(MOST_FILES, f"It holds more than {MOST_FILES:,} files.")
    room = Allowance(
        MOST_BYTES,
        f"It unpacks to more than {MOST_BYTES >> 30} GB; unpack it, and give the folder.",
    )
    with ExitStack() as stack:
        try:
            if path.is_dir():
                files = archives.in_folder(path.resolve(), count, leaving_out, follow=True)
            elif path.is_file():
                whole = archives.on_disk(path, PurePosixPath(path.name))
                files = archives.in_archive(whole, stack, count, room)
            else:
                raise Refusal(f"there is no archive or folder {path}")
            files = _unwrapped(files, stack, count)
        except Unreadable as error:
            raise Refusal(f"cannot read the download {path}. {error}") from None
        system, students = _identify(files, roster)
        if not students or (system == PLAIN and plain.is_one_game(files)):
            raise Refusal(
                f"found no class in {path}: give a folder with a folder or an archive for each "
                f"student, or a download from {' or '.join(each.name for each in SYSTEMS)}"
            )
        strays = plain.unclaimed(files, students)
        if system == PLAIN:
            students, in_sections = plain.out_of_sections(students, roster)
            strays += in_sections
        yield Download(system, _labelled(students), strays)


def _identify(files: Sequence[File], roster: Collection[str] = ()) -> tuple[str, list[Student]]:
    readings = [(system.name, system.students(files, roster)) for system in reversed(SYSTEMS)]
    readings.append((PLAIN, plain.students(files)))
    placed = {name: set[str]().union(*(s.entries for s in found)) for name, found in readings}
    # Any folder or archive fits a plain download, so count only those that no system recognises.
    placed[PLAIN] = placed[PLAIN].difference(*(placed[name] for name in placed if name != PLAIN))
    return max(readings, key=lambda reading: len(placed[reading[0]]))


def _unwrapped(files: list[File], stack: ExitStack, count: Allowance) -> list[File]:
    """The level at which the students are. A class may come in a folder or archive of its own.

    A class of one looks much the same, so this goes down only to what is plainly a class.
    """
    level = files
    room = Allowance(submission.MOST_BYTES, "")  # An archive here may be just one student's.
    for _ in range(MOST_WRAPPERS):
        system, students = _identify(level)
        if students and system != PLAIN:
            return level
        if len(students) != 1:
            return level if plain.is_a_class(students, level) else files
        (wrapper,) = students
        beside = [file for file in level if file.path.parts[0] not in wrapper.entries]
        level = wrapper.files
        if [str(file.path) for file in level] == list(wrapper.entries) and level[0].open:
            try:
                level = archives.in_archive(level[0], stack, count, room)
            except Unreadable:
                return files
        level = level + beside
    return files


def _labelled(students: Sequence[Student]) -> dict[str, Student]:
    """Labels differ even on a disk that takes Ada for ada, or é for e and an accent."""

    def label(student: Student) -> str:
        words = student.id if student.name in ("", student.id) else f"{student.name}_{student.id}"
        words = unicodedata.normalize("NFC", words)
        safe = "".join(
            c if unicodedata.category(c)[0] in "LMN" or c in "-.@" else "_" for c in words
        )
        short = safe.encode()[-LONGEST_LABEL:].decode(errors="ignore")
        return re.sub(r"^[-.]|^$", "_", short)

    labelled = {}
    seen: Counter[str] = Counter()
    for student in sorted(students, key=lambda s: (label(s).casefold(), sorted(s.entries))):
        name = label(student)
        seen[name.casefold()] += 1
        times = seen[name.casefold()]
        labelled[name if times == 1 else f"{name}~{times}"] = student
    return labelled
