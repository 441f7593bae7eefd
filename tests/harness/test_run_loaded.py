"""A mistake in a loaded check is reported, within a time limit, and spoils no other result."""

import json

from tests.harness.support import run

MISTAKES = """
import os, sys, time
from harness import MINE, Table, check

def helper(table):
    return [][0]

@check("course", needs=[])
def raises(table):
    helper(table)

@check("course", needs=[])
def loops(table):
    while True:
        try:
            time.sleep(1)
        except Exception:
            pass

@check("course", needs=[])
def exits(table):
    sys.exit(0)

@check("course", needs=[])
def vanishes(table):
    os._exit(0)

@check("course", needs=[])
def leaks(table):
    raise OSError(24, "Too many open files")

@check("course", needs=[])
def meddles(table):
    Table.expect = None

@check("course", needs=[])
def is_sound(table):
    table.expect(True, "")
"""


def test_each_mistake_is_an_error_of_its_own(tmp_path):
    (tmp_path / "course.py").write_text(MISTAKES)
    options = "--load course.py --checks course --timeout 0.1 --jobs 1 --json out"
    done = run(*options.split(), cwd=tmp_path)
    (game,) = json.loads((tmp_path / "out").read_text())["games"]
    checks = {check["name"]: check for check in game["checks"]}
    assert (done.returncode, done.stderr, game["score"]) == (2, "", 2)
    assert [check["status"] for check in checks.values()] == ["error"] * 5 + ["pass"] * 2
    traceback = checks["raises"]["output"].splitlines()
    assert traceback[1].endswith('course.py", line 10, in raises')
    assert traceback[-1] == "IndexError: list index out of range" and traceback[-1] in done.stdout
    assert "still running after 0.6 s (course.py, line 16)" in checks["loops"]["message"]
