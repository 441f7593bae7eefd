"""Writing a report so that nothing is lost: not a file of another kind, and not the last report."""

import os
import re
import secrets
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.report.files import FORMATS
from harness.spec.failure import Refusal

HEAD_SIZE = 4096
STDOUT = 1
OUTPUT_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/self)/fd/[1-9]\d*")


def check_paths(reports: Mapping[str, Path], inputs: Iterable[str]) -> None:
    """Refuse now what would otherwise be found out after the whole run. The keys are formats."""
    taken = {os.path.realpath(path) for path in inputs}
    for kind, path in reports.items():
        check_path(kind, path)
        if os.path.realpath(path) in taken and not _is_stream(path):
            raise Refusal(f"--{kind}: {path} is already in use in this command; name another file")
        taken.add(os.path.realpath(path))


def check_path(kind: str, path: Path) -> None:
    if _is_stream(path) and os.access(path, os.W_OK):
        return
    try:
        with suppress(FileNotFoundError), path.open("r+b") as file:
            head = file.read(HEAD_SIZE)
            if head and not FORMATS[kind].begins.match(head):
                raise Refusal(
                    f"--{kind}: {path} exists and is not an earlier report of this kind; "
                    "name another file, or remove it first"
                )
        with _draft_beside(Path(os.path.realpath(path))) as draft:
            draft.write_bytes(b"?")  # Even a full disk has room for an empty file.
    except OSError as error:
        raise Refusal(f"--{kind}: cannot write {path}: {error.strerror}") from None


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file in one step, or else leave it as it was. A pipe or a device is written to."""
    if _is_stream(path):
        with path.open("ab") as stream:
            stream.write(data)
            stream.flush()
            # If standard output is this same file, what is printed next must come after.
            with suppress(OSError):
                if os.path.sameopenfile(stream.fileno(), STDOUT):
                    os.lseek(STDOUT, 0, os.SEEK_END)
        return
    path = Path(os.path.realpath(path))  # A link to the file stays a link.
    with _draft_beside(path) as draft:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError, PermissionError):
                old = path.stat()
                os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    """An unused name in the same folder. A file that is left under it is removed."""
    draft = path.with_name(f".goldchase-{secrets.token_hex(8)}.part")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device, or one of this process's outputs, such as /dev/stdout."""
    names_descriptor = bool(OUTPUT_DESCRIPTOR.fullmatch(os.path.abspath(path)))
    return names_descriptor or path.is_fifo() or path.is_char_device()
