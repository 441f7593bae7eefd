"""What the Gradescope bundle runs, as root, in the rubric's folder: SUBMISSION RESULTS.json

Whatever this prints is for the instructor alone.
"""

import json
import pwd
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness import command
from harness.course import archives, hiding, marking, rubric, submission
from harness.course.archives import Allowance, Unreadable
from harness.course.pages import one_line
from harness.course.rubric import Rubric
from harness.course.systems.base import Student
from harness.driver.direct import NoSandbox
from harness.driver.rights import User
from harness.grading.batch import Source, grade_sources
from harness.grading.results import Grade
from harness.report.files import as_gradescope
from harness.report.output import write_whole

USER = "goldchase"  # made by setup.sh


def results_for(grade: Grade, rubric: Rubric) -> dict[str, Any]:
    shown, hidden = hiding.split(grade, rubric)
    whole = replace(grade, results=[*shown, *hidden])
    results: dict[str, Any] = json.loads(as_gradescope([whole], rubric.plan.settings.seed))
    for index, test in enumerate(results["tests"]):
        test["visibility"] = "visible" if index < len(shown) else "hidden"
    # Gradescope has one maximum for all, so make up for any checks that this game was excused.
    results["score"] = round(grade.score * sum(rubric.plan.weights.values()) / grade.max_score, 6)
    return results


def _no_mark(problem: str, advice: str) -> dict[str, Any]:
    return {"output": f"No mark yet. {one_line(problem)} {advice}"}


def _as_user() -> NoSandbox:
    account = pwd.getpwnam(USER)
    return NoSandbox(User(account.pw_uid, account.pw_gid))


def _grade(source: Path, rubric: Rubric) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="goldchase-course-") as folder:
        try:
            count = Allowance(submission.MOST_FILES, submission.TOO_MANY_FILES)
            submission.unpack(Student("", "", archives.in_folder(source, count)), Path(folder))
        except Unreadable as error:
            return _no_mark(str(error), "Please hand in your sources again.")
        # One job, since the container shows all of its host's cores and has half of one.
        ((_, grade),) = grade_sources(
            [Source("submission", folder, repeat=())], rubric.plan, jobs=1, no_sandbox=_as_user()
        )
    if cause := marking.trouble(grade) or not grade.max_score:
        print(cause, file=sys.stderr)
        return _no_mark(marking.GRADERS_TROUBLE, "Please tell your instructor.")
    return results_for(grade, rubric)


def _work() -> int:
    source, path = map(Path, sys.argv[1:])
    results = _grade(source, rubric.read(Path(rubric.NAME))) | {"stdout_visibility": "hidden"}
    write_whole(path, json.dumps(results, indent=2).encode())
    return 0 if "score" in results else 1


if __name__ == "__main__":
    sys.exit(command.run("autograder", _work))
