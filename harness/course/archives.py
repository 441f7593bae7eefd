"""Listing the files in a folder or an archive.

Nothing here writes under a name that an archive gives. A member is read where it lies, or from an
unnamed temporary file, so no path or link in an archive can lead anywhere.
"""

import bz2
import copy
import gzip
import lzma
import os
import posixpath
import re
import stat
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

ARCHIVE_SUFFIX = re.compile(r"(?i)(\.(zip|tar|tgz|tbz2?|txz|gz|bz2|xz|rar|7z|zst)){1,4}$")
CLUTTER = re.compile(
    r"(?i)__MACOSX|\._.*|\.DS_Store|Icon\r|Thumbs\.db|desktop\.ini|\.(git|svn|hg|vs|vscode|idea)"
)
DOCUMENTS = {".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".pages", ".jar"}  # zips inside
ZIP, TAR = re.compile(rb"PK\x03\x04|PK\x05\x06"), re.compile(rb"(?s).{257}ustar")
COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
READ_ERRORS = (
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError),
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
)
CHUNK = 1 << 14
CLUTTER_WEIGHT = 0.25  # Clutter counts as this much of a file, since skipping it takes time.


class Unreadable(Exception):
    """Something handed in cannot be opened. The message is a sentence that names it."""


@dataclass(frozen=True, slots=True)
class File:
    """A file, a link or a folder, in a folder or an archive."""

    path: PurePosixPath
    size: int = 0
    open: Callable[[], Any] | None = None  # None for a folder or a link
    link: str = ""
    order: int = 0  # higher for what was handed in later, where the download tells

    @property
    def is_folder(self) -> bool:
        return not self.open and not self.link

    def chunks(self) -> Iterator[bytes]:
        if self.open:
            with _reading(self), self.open() as stream:
                while chunk := stream.read(CHUNK):
                    yield chunk

    def head(self) -> bytes:
        return next(self.chunks(), b"")

    def read(self) -> bytes:
        return b"".join(self.chunks())


@dataclass
class Allowance:
    """How much of something may be unpacked."""

    most: int
    excess: str  # the message for going past it
    used: float = 0

    def spend(self, amount: float = 1) -> None:
        self.used += amount
        if self.used > self.most:
            raise Unreadable(self.excess)


@contextmanager
def _reading(file: File) -> Iterator[None]:
    try:
        yield
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or "it is damaged or cut short"
        raise Unreadable(f"{file.path} cannot be opened: {cause}.") from None


def _failing(error: OSError) -> None:
    raise error


def in_folder(
    top: Path, count: Allowance, leaving_out: Collection[Path] = (), follow: bool = False
) -> list[File]:
    """All that is under `top`. With `follow`, links in `top` itself are followed.

    Those are the instructor's. A student's links are only listed.
    """
    found = []
    waiting = [PurePosixPath()]
    while waiting:
        folder = waiting.pop()
        try:
            entries = sorted(os.scandir(top / folder), key=lambda entry: entry.name)
        except OSError as error:
            if not folder.parts:
                raise
            found.append(File(folder / "*", open=partial(_failing, error)))
            continue
        for entry in entries:
            if CLUTTER.fullmatch(entry.name) or Path(entry.path) in leaving_out:
                continue
            count.spend()
            path = folder / entry.name
            if entry.is_symlink() and (folder.parts or not follow or not os.path.exists(entry)):
                target = os.path.relpath(os.path.realpath(entry), os.path.realpath(top / folder))
                found.append(File(path, link=target))
            elif entry.is_dir():
                found.append(File(path))
                waiting.append(path)
            elif entry.is_file():
                found.append(on_disk(Path(entry.path), path))
    return found


def on_disk(place: Path, path: PurePosixPath) -> File:
    try:
        return File(path, place.stat().st_size, partial(open, os.fspath(place), "rb"))
    except OSError as error:
        return File(path, open=partial(_failing, error))


def is_archive(file: File) -> bool:
    """Whether its name or its first bytes say so."""
    if not file.open or file.path.suffix.lower() in DOCUMENTS:
        return False
    if ARCHIVE_SUFFIX.search(file.path.name):
        return True
    head = file.head()
    return bool(ZIP.match(head) or TAR.match(head) or _decompressor(head))


def _decompressor(head: bytes) -> Callable[..., Any] | None:
    return next((opener for magic, opener in COMPRESSIONS.items() if re.match(magic, head)), None)


def in_archive(file: File, stack: ExitStack, count: Allowance, room: Allowance) -> list[File]:
    """An archive's members, which can be read until `stack` closes.

    Its first bytes decide what kind it is, since people rename archives. Temporary files are paid
    for out of `room`.
    """
    head = file.head()
    if ZIP.match(head):
        members = _in_zip(_seekable(file, stack, room))
    elif TAR.match(head):
        members = _in_tar(_seekable(file, stack, room))
    elif decompress := _decompressor(head):
        plain = File(file.path, open=partial(decompress, _seekable(file, stack, room)))
        stream = _spool(plain.chunks(), stack, room)
        if not TAR.match(stream.read(CHUNK)):
            size = stream.seek(0, os.SEEK_END)
            return [File(PurePosixPath(file.path.stem), size, partial(_reopen, stream))]
        members = _in_tar(stream)
    else:
        cause = "it is not a zip or a tarball" if head else "it is empty"
        raise Unreadable(f"{file.path} cannot be opened: {cause}.")
    found = []
    with _reading(file):
        for member in members:
            if member.path.parts and not any(map(CLUTTER.fullmatch, member.path.parts)):
                count.spend()
                found.append(member)
            else:
                count.spend(CLUTTER_WEIGHT)
    return found


def _seekable(file: File, stack: ExitStack, room: Allowance) -> IO[bytes]:
    """The file itself, or a copy if it lies in a zip, where each seek back would start again."""
    assert file.open
    with _reading(file):
        stream: IO[bytes] = stack.enter_context(file.open())
    is_in_zip = isinstance(stream, zipfile.ZipExtFile | _Bzip2Member)
    return _spool(file.chunks(), stack, room) if is_in_zip else stream


def _spool(chunks: Iterable[bytes], stack: ExitStack, room: Allowance) -> IO[bytes]:
    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    for chunk in chunks:
        room.spend(len(chunk))
        spool.write(chunk)
    spool.seek(0)
    return spool


def _reopen(stream: IO[bytes]) -> IO[bytes]:
    reader = open(stream.fileno(), "rb", closefd=False)  # noqa: SIM115
    reader.seek(0)
    return reader


def _path(name: str) -> PurePosixPath:
    """A member's name as a relative path. Some Windows programs write backslashes and drives."""
    return PurePosixPath(re.sub(r"^([A-Za-z]:/)?/*", "", name.replace("\\", "/")))


def _in_zip(stream: IO[bytes]) -> Iterator[File]:
    archive = zipfile.ZipFile(stream)
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 without the flag that says so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if name.endswith(("/", "\\")):
            yield File(_path(name))
        elif stat.S_ISLNK(info.external_attr >> 16):
            with _open_in_zip(archive, info) as link:
                yield File(_path(name), link=os.fsdecode(link.read(4096)))
        else:
            yield File(_path(name), info.file_size, partial(_open_in_zip, archive, info))


def _open_in_zip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise OSError(0, "it needs a password")
    if info.compress_type == zipfile.ZIP_BZIP2:
        return _Bzip2Member(archive, info)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA):
        raise OSError(0, "the zip uses an uncommon method of compression")
    return archive.open(info)


class _Bzip2Member(bz2.BZ2File):
    """A zip's member, unpacked a little at a time. zipfile puts no bound on bzip2's memory."""

    def __init__(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
        packed = copy.copy(info)
        packed.compress_type, packed.file_size = zipfile.ZIP_STORED, info.compress_size
        del packed.CRC  # That is of the unpacked bytes, which bzip2 checks for itself.
        super().__init__(archive.open(packed))
        self._stated_size = info.file_size

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if self.tell() > self._stated_size:
            raise zipfile.BadZipFile
        return data


def _in_tar(stream: IO[bytes]) -> Iterator[File]:
    stream.seek(0)
    archive = tarfile.TarFile(fileobj=stream, encoding="utf-8")
    for info in archive:
        path = _path(info.name)
        if info.isreg():
            yield File(path, info.size, partial(archive.extractfile, info))
        elif info.isdir():
            yield File(path)
        elif info.issym():
            yield File(path, link=info.linkname)
        elif info.islnk():
            yield File(path, link=posixpath.relpath(f"/{info.linkname}", f"/{path.parent}"))
    # tarfile takes a damaged or missing header for the end, which is a block of zeros.
    stream.seek(archive.offset)
    if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise EOFError
