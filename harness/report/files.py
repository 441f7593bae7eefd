"""Reports for other programs. Each function returns a file's whole text."""

import csv
import io
import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from xml.etree import ElementTree

from harness.grading.results import STATUSES, Grade
from harness.spec.text import marks

JUNIT_TAGS = {"fail": "failure", "skip": "skipped", "error": "error"}


def as_json(grades: Sequence[Grade], seed: int) -> str:
    games = [
        {
            "name": grade.name,
            "score": grade.score,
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


def as_gradescope(grades: Sequence[Grade], seed: int) -> str:
    tests = [
        {
            "name": f"{grade.name}: " * (len(grades) > 1) + f"{result.name}: {result.title}",
            "name_format": "text",
            "score": result.score,
            "max_score": result.weight,
            "status": "passed" if result.status == "pass" else "failed",
            "output": result.details(),
            "output_format": "text",
            "tags": [result.group],
        }
        for grade in grades
        for result in grade.results
    ]
    report = {
        "score": sum(grade.score for grade in grades),
        "execution_time": round(sum(grade.seconds for grade in grades)),
        "output": f"Graded by goldchase-harness with --seed {seed}.",
        "tests": tests,
    }
    return json.dumps(report, indent=2) + "\n"


def as_csv(grades: Sequence[Grade], seed: int) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    names = [result.name for result in grades[0].results]
    writer.writerow(["name", "score", "max_score", *STATUSES, "seed", *names])
    for grade in grades:
        # A spreadsheet would run a name that starts like a formula.
        name = "'" * grade.name.lstrip().startswith(tuple("=+-@")) + grade.name
        counts = [len(grade.having(status)) for status in STATUSES]
        statuses = [result.status for result in grade.results]
        scores = marks(grade.score), marks(grade.max_score)
        writer.writerow([name, *scores, *counts, seed, *statuses])
    return text.getvalue()


# Option name: what the file is, and how to make it.
FORMATS: dict[str, tuple[str, Callable[[Sequence[Grade], int], str]]] = {
    "json": ("every result as JSON", as_json),
    "junit": ("JUnit XML", as_junit),
    "gradescope": ("Gradescope's results.json", as_gradescope),
    "csv": ("a row for each game", as_csv),
}
