"""What a student may see of their results. All that is shown to students passes through here."""

import shlex
from dataclasses import replace

from harness.checks.registry import CHECKS
from harness.course.rubric import Rubric
from harness.grading.results import Grade, Result


def split(grade: Grade, rubric: Rubric) -> tuple[list[Result], list[Result]]:
    """The results to show, with no trace of a hidden check in them, and the hidden ones."""
    shown = [_censored(r, rubric) for r in grade.results if r.name not in rubric.hidden]
    return shown, [result for result in grade.results if result.name in rubric.hidden]


def _censored(result: Result, rubric: Rubric) -> Result:
    if result.blocked_by in rubric.hidden:
        return _bare(result, "Cannot be judged until a hidden check passes.")
    if result.seen_during in rubric.hidden:
        bare = _bare(result, "The game broke this rule during a hidden check.")
        return replace(bare, hint=CHECKS[result.name].hint)
    return replace(result, repeat=_repeat(result, rubric))


def _bare(result: Result, message: str) -> Result:
    """Made afresh, so that no evidence comes along, of whatever kind."""
    return Result(
        result.name,
        result.group,
        result.title,
        result.status,
        message,
        result.weight,
        result.seconds,
    )


def _repeat(result: Result, rubric: Rubric) -> str:
    """The command as the student would type it, with none of the grader's paths."""
    words = shlex.split(result.repeat)
    if "--checks" not in words:
        return ""
    words = words[words.index("--checks") :]
    return rubric.command(*words) if all(map(rubric.students_can_run, words[1].split(","))) else ""
