"""goldchase-course init: the rubric, the handout and the starter kit."""

import hashlib
import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from harness.course import fingerprint, pages, rubric
from harness.course.rubric import Rubric
from harness.cpp import KIT
from harness.driver.game import Settings
from harness.report.output import write_whole
from harness.spec.failure import Refusal

HANDOUT = "handout.html"
STARTER = [*fingerprint.files_under(Path(__file__).parent / "starter"), KIT / "goldchase.h"]


def init(folder: Path) -> Iterator[str]:
    """Write what is missing, and bring the handout up to date. Yields a line about each part."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / rubric.NAME
    if os.path.lexists(path):
        yield f"Kept {path}."
    else:
        write_whole(path, _new_rubric())
        yield f"Wrote {path}. Edit it, and run this again to bring the handout up to date."

    starter = folder / "starter"
    if starter.is_dir() and any(starter.iterdir()):
        yield f"Kept {starter}."
    else:
        starter.mkdir(exist_ok=True)
        for source in STARTER:
            write_whole(starter / source.name, source.read_bytes())
        yield f"Wrote {starter}, for the class."

    handout, page = folder / HANDOUT, _handout(rubric.read(path))
    if os.path.lexists(handout) and not _is_as_written(handout):
        yield f"Kept {handout}, since you have changed it. To get a new one, move it away."
    else:
        write_whole(handout, page)
        yield f"Wrote {handout}, for the class."


def find_rubric() -> Path | None:
    """The rubric in the current folder, or None if the default one is meant.

    After `init DIR` it is easy to stay in the folder above, and so to grade by the wrong rubric.
    """
    if Path(rubric.NAME).exists():
        return Path(rubric.NAME)
    for path in sorted(Path().glob(f"*/{rubric.NAME}")):
        if path.with_name(HANDOUT).exists() and path.read_bytes() != _new_rubric():
            raise Refusal(
                f"there is no {rubric.NAME} here, but there is {path}; "
                f"add --rubric {shlex.quote(str(path))}, or run `init .` for the default one"
            )
    return None


def _new_rubric() -> bytes:
    return pages.TEMPLATES.get_template(rubric.NAME).render(settings=Settings()).encode()


def handout_is_outdated(rubric: Rubric) -> bool:
    """Whether the handout beside this rubric was written from other rules."""
    handout = rubric.path.with_name(HANDOUT) if rubric.path else None
    return bool(handout and _is_as_written(handout) and handout.read_bytes() != _handout(rubric))


def _handout(rubric: Rubric) -> bytes:
    return _stamped(pages.handout(rubric).encode())


def _stamped(page: bytes) -> bytes:
    """The page with its own digest as a last line, which tells a later run that it is unedited."""
    return page + f"<!-- {hashlib.sha256(page).hexdigest()} -->\n".encode()


def _is_as_written(handout: Path) -> bool:
    page = handout.read_bytes() if handout.is_file() else b""
    return page == _stamped(page.rpartition(b"<!-- ")[0])
