"""Reports for other programs. Each function returns a file's whole text."""

import csv
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import NamedTuple
from xml.etree import ElementTree

from harness.grading.results import STATUSES, Grade, Result
from harness.spec.text import marks

JUNIT_TAGS = {"fail": "failure", "skip": "skipped", "error": "error"}


def has_score(grade: Grade) -> bool:
    """A game that the machine could not grade has every check in error, and no score."""
    return bool(grade.having("pass", "fail", "skip"))


def as_json(grades: Sequence[Grade], seed: int) -> str:
    games = [
        {
            "name": grade.name,
            "score": grade.score if has_score(grade) else None,
            "max_score": grade.max_score,
            "checks": [asdict(result) | {"score": result.score} for result in grade.results],
        }
        for grade in grades
    ]
    return json.dumps({"seed": seed, "games": games}, indent=2) + "\n"


def as_junit(grades: Sequence[Grade], seed: int) -> str:
    root = ElementTree.Element("testsuites", name="goldchase-harness")
    for grade in grades:
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name=grade.name,
            tests=str(len(grade.results)),
            failures=str(len(grade.having("fail"))),
            errors=str(len(grade.having("error"))),
            skipped=str(len(grade.having("skip"))),
            time=str(grade.seconds),
        )
        properties = ElementTree.SubElement(suite, "properties")
        ElementTree.SubElement(properties, "property", name="seed", value=str(seed))
        for result in grade.results:
            classname, time = f"{grade.name}.{result.group}", str(result.seconds)
            case = ElementTree.SubElement(
                suite, "testcase", name=result.name, classname=classname, time=time
            )
            if tag := JUNIT_TAGS.get(result.status):
                ElementTree.SubElement(case, tag, message=result.message).text = result.details()
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode", xml_declaration=True) + "\n"


def gradescope_test(result: Result) -> dict[str, object]:
    return {
        "name": f"{result.name}: {result.title}",
        "name_format": "text",
        "score": result.score,
        "max_score": result.weight,
        "status": "passed" if result.status == "pass" else "failed",
        "output": result.details(),
        "output_format": "text",
        "tags": [result.group],
    }


def as_gradescope(grades: Sequence[Grade], seed: int) -> str:
    (grade,) = grades
    report = {
        "score": grade.score,
        "execution_time": round(grade.seconds),
        "output": f"Graded by goldchase-harness with --seed {seed}.",
        "tests": [gradescope_test(result) for result in grade.results],
    }
    if not has_score(grade):
        # Gradescope reports a result with no score as a failure of the autograder.
        report = {"output": f"Not graded by goldchase-harness. {grade.results[0].message}"}
    return json.dumps(report, indent=2) + "\n"


def as_cell(text: str) -> str:
    """Text for a CSV file. A spreadsheet would run any that starts like a formula."""
    return "'" * text.lstrip().startswith(tuple("=+-@")) + text


def as_csv(grades: Sequence[Grade], seed: int) -> str:
    text = io.StringIO()
    text.write("\N{BYTE ORDER MARK}")  # Without it, Excel does not read the file as UTF-8.
    writer = csv.writer(text)
    names = [as_cell(result.name) for result in grades[0].results]
    writer.writerow(["name", "score", "max_score", *STATUSES, "seed", *names])
    for grade in grades:
        counts = [len(grade.having(status)) for status in STATUSES]
        statuses = [result.status for result in grade.results]
        score = marks(grade.score) if has_score(grade) else ""
        row = [as_cell(grade.name), score, marks(grade.max_score), *counts, seed, *statuses]
        writer.writerow(row)
    return text.getvalue()


class Format(NamedTuple):
    about: str
    make: Callable[[Sequence[Grade], int], str]
    begins: re.Pattern[bytes]  # how such a report is known, from this release or an earlier one


FORMATS = {
    "json": Format(
        "every result as JSON", as_json, re.compile(rb'\{\s*"seed": ?-?\d+,\s*"games":')
    ),
    "junit": Format(
        "JUnit XML", as_junit, re.compile(rb'<\?xml[^>]*>\s*<testsuites name="goldchase-harness"')
    ),
    "gradescope": Format(
        "Gradescope's results.json",
        as_gradescope,
        re.compile(rb'\{[^\[]*"output": ?"[^"]*by goldchase-harness'),
    ),
    "csv": Format(
        "a row for each game",
        as_csv,
        re.compile(rb"(\xef\xbb\xbf)?name,score,max_score,pass,fail,skip,error,seed,"),
    ),
}
