"""Having the harness grade each student whose results are not in the store."""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from harness.course import fingerprint, submission
from harness.course.archives import Unreadable
from harness.course.download import Download
from harness.course.plain import PLAIN
from harness.course.rubric import Rubric
from harness.course.store import Store
from harness.driver.direct import NoSandbox
from harness.grading.batch import Source, grade_sources
from harness.grading.results import Grade
from harness.report.terminal import progress_bar
from harness.spec.failure import Refusal

GRADERS_TROUBLE = "The grader could not judge this work."
LOG_SECONDS = 15


@dataclass
class Marking:
    """What became of one student. Their results are in the store, unless there is a problem."""

    notes: list[str] = field(default_factory=list)
    problem: str = ""  # why there is no mark, in words for the student
    cause: str = ""  # more about that, for the instructor alone
    inner_name: str = ""  # the folder that the game is in, if that could be the student's name
    kept: bool = False  # the results are from an earlier run


@dataclass(frozen=True)
class Run:
    """How to run the harness."""

    jobs: int
    sandboxed: bool
    regrade: bool
    private: Sequence[Path] = ()  # what no game may see


def mark(download: Download, rubric: Rubric, store: Store, run: Run) -> dict[str, Marking]:
    """By label. Only the few students who are being graded are unpacked at any time."""
    conditions = fingerprint.of(rubric, run.sandboxed)
    markings = {label: Marking(list(s.notes)) for label, s in download.students.items()}
    under_way: dict[str, str] = {}  # fingerprints, by label
    done = 0

    def finish(folder: Path | str) -> None:
        nonlocal done
        shutil.rmtree(folder)
        show(done := done + 1)

    def to_grade(scratch: Path) -> Iterator[Source]:
        for number, (label, student) in enumerate(download.students.items()):
            folder, marking = scratch / str(number), markings[label]
            folder.mkdir()
            try:
                unpacked = submission.unpack(student, folder, renamed=download.system != PLAIN)
            except Unreadable as error:
                marking.problem = str(error)
            except OSError as error:
                cause = f"cannot unpack in {scratch.parent}: {error.strerror}"
                raise Refusal(f"{cause}; set TMPDIR to another folder") from None
            else:
                marking.notes += unpacked.notes
                marking.inner_name = unpacked.inner_name
                key = f"{conditions}:{unpacked.digest}"
                marking.kept = not run.regrade and store.has(label, key)
                if not marking.kept:
                    under_way[label] = key
                    yield Source(label, str(folder), repeat=())
                    continue
            finish(folder)

    with (
        tempfile.TemporaryDirectory(prefix="goldchase-course-") as scratch,
        _progress(len(markings)) as show,
    ):
        grades = grade_sources(
            to_grade(Path(scratch)),
            rubric.plan,
            jobs=run.jobs,
            no_sandbox=None if run.sandboxed else NoSandbox(),
            private=[*run.private, Path(scratch)],
            on_progress=lambda _: show(done),
        )
        with closing(grades):
            for (label, folder, _), grade in grades:
                key = under_way.pop(label)
                if cause := trouble(grade):
                    markings[label].problem, markings[label].cause = GRADERS_TROUBLE, cause
                else:
                    store.put(label, key, grade)
                finish(folder)
    return markings


@contextmanager
def _progress(total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    due = time.monotonic() + LOG_SECONDS

    def log(done: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_SECONDS
            print(f"Grading {done}/{total}", file=sys.stderr, flush=True)

    with progress_bar(total, "Grading") as bar:
        yield bar if sys.stderr.isatty() else log


def trouble(grade: Grade) -> str:
    """What went wrong on the grader's side, if anything did."""
    return next((f"{r.name}: {r.details()}" for r in grade.having("error")), "")
