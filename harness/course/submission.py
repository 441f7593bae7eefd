"""Writing what one student handed in into a scratch folder, as they had it on their own disk.

Only plain files are written, under paths with no way up or out. A link becomes a copy.
"""

import errno
import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from harness.course import archives, plain
from harness.course.archives import Allowance, File, Unreadable
from harness.course.systems.base import Student
from harness.cpp.sources import (
    DEEPEST_FOLDER,
    GIVEN,
    Sources,
    is_header,
    is_makefile,
    is_unit,
    plain_text,
)
from harness.grading.folders import rival_files
from harness.spec.failure import Failure

MOST_BYTES, MOST_FILES, MOST_ARCHIVES = 200 << 20, 5000, 50
DEEPEST_ARCHIVE = 4
TOO_MANY_FILES = f"It holds more than {MOST_FILES:,} files."
# What Canvas, or a browser, adds to a name that it has seen before: game-1.cpp, game (2).cpp.
REPEAT = re.compile(r"(?s)(?P<stem>.+?)(?:-(\d{1,3})| ?\((\d{1,3})\))(?P<suffix>(?:\.\w+)*)")
BAD_NAME = {errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.EILSEQ}

Pack = tuple[File, list[File]]  # an archive, and the files in it


@dataclass
class Unpacked:
    digest: str  # of every path and byte
    notes: list[str]
    inner_name: str  # see `plain.inner_name`


def unpack(student: Student, folder: Path, renamed: bool = False) -> Unpacked:
    """Raises Unreadable unless all can be opened, since the game may be in the part that cannot.

    `renamed` says that the files came through a course system, which numbers repeated names.
    """
    with ExitStack() as stack:
        unpacker = _Unpacker(stack)
        files = unpacker.without_folders(student.files, PurePosixPath())
        unpacker.count.spend(len(files))
        unpacker.size.spend(sum(file.size for file in files))
        _refuse_duplicates(files)
        if renamed:
            files = unpacker.latest_versions(files)
        files = unpacker.with_links_copied(unpacker.opened(files, PurePosixPath(), depth=0))
        inner_name = ""
        if student.may_be_a_section:
            games = [path.parent for path, file in unpacker.seen.items() if _has_main(file)]
            inner_name = plain.inner_name(student.name, unpacker.seen, games)
        _refuse_what_is_no_game(files)
        digest = _write(files, folder)
    try:
        sources = Sources.read(folder)
    except Failure as failure:  # past the harness's own limits, which would cost every mark
        raise Unreadable(failure.message) from None
    _refuse_what_has_no_program(sources)
    if student.may_be_a_section:
        plain.refuse_several(file.stem for file in rival_files(sources))
    return Unpacked(digest, unpacker.notes + _note_on_several_games(sources), inner_name)


class _Unpacker:
    def __init__(self, stack: ExitStack) -> None:
        too_big = f"It unpacks to more than {MOST_BYTES >> 20} MB."
        self.size = Allowance(MOST_BYTES, too_big)  # the sizes that the files state
        self._room = Allowance(MOST_BYTES, too_big)  # the temporary copies of archives
        self.count = Allowance(MOST_FILES, TOO_MANY_FILES)
        self._archives = Allowance(MOST_ARCHIVES, f"It holds more than {MOST_ARCHIVES} archives.")
        self._stack = stack
        self.notes: list[str] = []
        self.seen: dict[PurePosixPath, File] = {}  # by paths in which an archive is a folder

    def without_folders(self, files: Sequence[File], within: PurePosixPath) -> list[File]:
        """Their paths are made safe too. `within` is the path of the archive that holds them."""
        files = [_inside(file) for file in files]
        for file in files:
            # An empty folder may be a student who handed in nothing, so it is shown as holding "*".
            self.seen[within / file.path / ("*" if file.is_folder else "")] = file
        return [file for file in files if not file.is_folder]

    def latest_versions(self, files: Sequence[File]) -> list[File]:
        """The last copy of each file, under the name that the code and the Makefile know it by."""
        text = b"\n".join(file.read() for file in files if _is_code(_first_name(file.path)[0]))
        mentioned = set(re.findall(r"[\w-]+", text.decode(errors="replace")))
        versions = defaultdict(list)
        for file in files:
            is_own_name = file.path.parent.name or file.path.name.split(".")[0] in mentioned
            versions[file.path if is_own_name else _first_name(file.path)[0]].append(file)
        kept = []
        for path, copies in versions.items():
            *earlier, last = sorted(
                copies, key=lambda file: (file.order, _first_name(file.path)[1])
            )
            if all(file.path != path for file in copies) and _are_different_sources(copies):
                kept += copies
                continue
            kept.append(replace(last, path=path))
            self.notes += [f"{last.path} counts in place of {file.path}." for file in earlier]
        return kept

    def opened(self, files: Sequence[File], within: PurePosixPath, depth: int) -> list[File]:
        """These files, with each archive replaced by what it holds."""
        if plain.holds_a_download(files):
            raise Unreadable("It holds several students' work, and is a download of its own.")
        loose, packs = [], []
        for file in files:
            if not archives.is_archive(file):
                loose.append(file)
                continue
            if depth == DEEPEST_ARCHIVE:
                raise Unreadable(f"It has archives within archives more than {depth} deep.")
            self._archives.spend()
            members = archives.in_archive(file, self._stack, self.count, self._room)
            members = self.without_folders(members, within / file.path)
            self.size.spend(sum(member.size for member in members))
            packs.append((file, self.opened(members, within / file.path, depth + 1)))
        if depth == 0:
            packs = self._latest_game(packs)
            loose = self._apply_corrections(loose, packs)
        for pack, members in packs:
            # Unpack it where it lies, or in a folder of its own if its names are taken there.
            place = pack.path.parent
            taken = {path for file in loose for path in (file.path, *file.path.parents)}
            if any(place / member.path.parts[0] in taken for member in members):
                place = pack.path
            loose += [replace(member, path=place / member.path) for member in members]
        return loose

    def _latest_game(self, packs: list[Pack]) -> list[Pack]:
        """Of several archives that each hold a game, keep the last, if the order is known."""
        games = [pack for pack, members in packs if any(map(_has_main, members))]
        if len(games) < 2 or not games[0].order:
            return packs
        *earlier, last = sorted(games, key=lambda pack: pack.order)
        self.notes += [f"{last.path} counts in place of {pack.path}." for pack in earlier]
        return [(pack, members) for pack, members in packs if pack not in earlier]

    def _apply_corrections(self, loose: list[File], packs: list[Pack]) -> list[File]:
        """A file handed in beside an archive takes the place of its namesake there, unless older.

        Returns the loose files that have no namesake.
        """
        namesakes = defaultdict(list)
        for pack, members in packs:
            for index, member in enumerate(members):
                namesakes[member.path.name].append((pack, members, index))
        others = []
        for file in loose:
            places = namesakes[file.path.name]
            if len(places) != 1 or not file.order or not _is_code(file.path):
                others.append(file)
                continue
            ((pack, members, index),) = places
            if file.order >= pack.order and file.read() != members[index].read():
                members[index] = replace(file, path=members[index].path)
                self.notes.append(f"{file.path} counts in place of the one in {pack.path}.")
        return others

    def with_links_copied(self, files: Sequence[File]) -> list[File]:
        """A link is followed only to the student's own files."""
        real = {file.path: file for file in files if not file.link}  # the last of a name counts
        links = {file.path: file.link for file in files if file.link}
        under = defaultdict(list)
        for path, file in real.items():
            for place in (path, *path.parents):
                under[place].append(file)
        for path in links:
            target = _target(path, links)
            if target not in under and _is_code(path) and path.stem not in GIVEN:
                raise Unreadable(f"{path} is a link to a file that was not handed in.")
            if target not in path.parents and path not in under:
                self.count.spend(len(under.get(target, [])))
                for file in under.get(target, []):
                    self.size.spend(file.size)
                    copy = path / file.path.relative_to(target)
                    real[copy] = replace(file, path=copy)
        return list(real.values())


def _inside(file: File) -> File:
    """As unzip does, drop any steps upward from a path."""
    parts = [part for part in file.path.parts if part != ".."]
    if len(parts) > DEEPEST_FOLDER:
        raise Unreadable(f"It has folders more than {DEEPEST_FOLDER} deep.")
    return replace(file, path=PurePosixPath(*parts or ["_"]))


def _target(path: PurePosixPath, links: dict[PurePosixPath, str]) -> PurePosixPath:
    for _ in range(8):
        if path in links:
            path = PurePosixPath(posixpath.normpath(path.parent / links[path]))
    return path


def _first_name(path: PurePosixPath) -> tuple[PurePosixPath, int]:
    """The name that a file had before it was numbered as a repeat, and that number."""
    # Canvas puts the number before the last suffix, so game.tar.gz becomes game.tar-1.gz.
    if match := REPEAT.fullmatch(path.name):
        return path.parent / (match["stem"] + match["suffix"]), int(match[2] or match[3])
    return path, 0


def _is_code(path: PurePosixPath) -> bool:
    return is_unit(path) or is_header(path) or is_makefile(path)


def _has_main(file: File) -> bool:
    return is_unit(file.path) and Sources({file.path: plain_text(file.read())}).has_main(file.path)


def _note_on_several_games(sources: Sources) -> list[str]:
    """The harness chooses one. The instructor should know, since they may be several people's."""
    places = sorted({f"{main.parent}/" for main in sources.mains()})
    if len(places) < 2:
        return []
    return [f"There are programs in {plain.some(places)}; the build check says which one counts."]


def _are_different_sources(files: Sequence[File]) -> bool:
    """Whether part-1.cpp and part-2.cpp are two parts of a game, and not two copies of one file."""
    if len(files) < 2 or not is_unit(files[0].path) or all(map(_has_main, files)):
        return False
    lines = [set(file.read().splitlines()) for file in files]
    return 2 * len(set.intersection(*lines)) < min(map(len, lines))


def _refuse_duplicates(files: Sequence[File]) -> None:
    seen: dict[tuple[PurePosixPath, int], File] = {}
    for file in files:
        other = seen.setdefault((file.path, file.order), file)
        if other is not file and other.read() != file.read():
            raise Unreadable(f"The download has two different files named {file.path}.")


def _refuse_what_is_no_game(files: Sequence[File]) -> None:
    if not files:
        raise Unreadable("It holds no files.")
    if not any(is_unit(file.path) for file in files):
        names = plain.some([file.path.name for file in files])
        raise Unreadable(f"It holds no C++ source, only {names}.")


def _refuse_what_has_no_program(sources: Sources) -> None:
    """An upload that came out empty, or a game that was left out, is not work that earns a zero."""
    if not (mains := sources.mains()):
        names = plain.some([path.name for path in sources.units()])
        raise Unreadable(f"It holds no main function in {names or 'any file that is not hidden'}.")
    if sources.files[mains[0]].startswith(rb"{\rtf"):
        raise Unreadable(f"{mains[0]} was saved as rich text, and not as plain text.")


def _write(files: Sequence[File], folder: Path) -> str:
    """Returns the digest."""
    whole = hashlib.sha256()
    for file in sorted(files, key=lambda file: file.path):
        content = hashlib.sha256()
        try:
            (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
            with (folder / file.path).open("xb") as copy:
                for chunk in file.chunks():
                    copy.write(chunk)
                    content.update(chunk)
        except (OSError, ValueError) as error:
            if isinstance(error, OSError) and error.errno not in BAD_NAME:
                raise  # the grader's own trouble, such as a full disk
            raise Unreadable(f"{file.path} cannot be unpacked under that name.") from None
        whole.update(ascii((str(file.path), content.hexdigest())).encode())
    return whole.hexdigest()
