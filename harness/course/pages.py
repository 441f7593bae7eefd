"""The pages that students read. Jinja escapes every value that goes into them."""

import re
from collections import defaultdict
from collections.abc import Sequence

import jinja2

from harness.checks.registry import CHECKS
from harness.course import hiding
from harness.course.rubric import Rubric
from harness.course.systems.base import Student
from harness.grading.plan import PLAY_MAP
from harness.grading.results import Grade
from harness.report.terminal import VERBATIM
from harness.spec.text import marks, printable

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("harness.course"),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.filters["marks"] = lambda points: marks(round(points, 6))


def one_line(text: str) -> str:
    """A name or a note, safe to show. The joiners that Persian and Indic names need are kept."""
    text = re.sub("[\udc80-\udcff]", "\N{REPLACEMENT CHARACTER}", text)  # bytes that were not UTF-8
    return re.sub("[^\u200c\u200d]+", lambda run: printable(run[0]), text).replace("\n", "\\n")


def feedback(
    rubric: Rubric, student: Student, notes: Sequence[str], grade: Grade | None, problem: str
) -> bytes:
    """`problem` says why there is no grade, if there is none."""
    shown, hidden = hiding.split(grade, rubric) if grade else ([], [])
    skips = defaultdict(list)
    for result in shown:
        if result.status == "skip":
            skips[result.message].append(result.name)
    page = TEMPLATES.get_template("feedback.html").render(
        title=rubric.title,
        name=one_line(student.name),
        id=one_line(student.id),
        notes=[one_line(note) for note in notes],
        problem=one_line(problem),
        total=grade and (grade.score, grade.max_score),
        results=shown,
        failures=[result for result in shown if result.status == "fail"],
        skips=skips,
        hidden=hidden and (sum(r.score for r in hidden), sum(r.weight for r in hidden)),
        verbatim=VERBATIM,
    )
    return page.encode()


def handout(rubric: Rubric) -> str:
    plan = rubric.plan
    checks = [check for check in plan.checks if check.name not in rubric.hidden]
    runnable = [check.name for check in checks if rubric.students_can_run(check.name)]
    return TEMPLATES.get_template("handout.html").render(
        title=rubric.title,
        checks=checks,
        weights=plan.weights,
        total=sum(plan.weights.values()),
        hidden=[weight for name, weight in plan.weights.items() if name in rubric.hidden],
        settings=plan.settings,
        command=runnable and rubric.command("--checks", ",".join(_by_group(runnable, rubric))),
        unshared=[check.name for check in checks if check.name not in runnable],
    )


def _by_group(names: Sequence[str], rubric: Rubric) -> list[str]:
    """The same checks, with a group's name for each group that is there whole."""
    covered = {*names, *rubric.plan.settings.waived, PLAY_MAP}
    partial = {check.group for check in CHECKS.values() if check.name not in covered}
    return list(dict.fromkeys(n if CHECKS[n].group in partial else CHECKS[n].group for n in names))
