"""The command itself, with the real harness."""

import csv
import os
import re
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from harness.course import assignment
from tests.course.support import COURSE, SAMPLES, reference, run, tarred, tree, write, zipped
from tests.support.pty import Pty

needs_sandbox = pytest.mark.usefixtures("toolchain")
OWN = '''
from harness import MINE, check

@check("secret")
def swordfish(table):
    """The password is swordfish."""
    table.start(MINE)
    table.expect(False, "No swordfish.")
'''


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


@needs_sandbox
def test_from_nothing_to_marks(tmp_path):
    list(assignment.init(tmp_path))
    rubric = 'checks = ["edges"]\nload = ["own.py"]\nhidden = ["secret"]\n[marks]\nedges = 2\n'
    download = {
        "ada_101_1_game-1.tgz": tarred(reference()),
        "jose_102_2_game.zip": zipped(reference("wraps")),
        "alan_103_3_game.zip": zipped(reference())[:100],
        "eve_104_4_game.cpp": b"#error <script>\nint main() {}",
    }
    write(tmp_path, {"rubric.toml": rubric, "own.py": OWN, "a.zip": zipped(download)})
    shutil.copy(SAMPLES / "canvas.csv", tmp_path)
    assert run("init", tmp_path).returncode == 0
    words = ["grade", "a.zip", "--gradebook", "canvas.csv"]
    done = run(*words, cwd=tmp_path)
    assert done.returncode == 1, done.stderr

    scores = {id: row["score"] for id, row in rows(tmp_path / "marks/grades.csv").items()}
    assert scores == {"101": "3", "102": "1", "103": "", "104": "0"}
    export = (SAMPLES / "canvas.csv").read_bytes()
    expected = export.replace(b"9.50,", b"9.50,37.5").replace(b"7.00,", b"7.00,12.5")
    assert (tmp_path / "marks/gradebook.csv").read_bytes() == expected
    pages = tree(tmp_path / "marks/feedback")
    assert b"expected" in pages["jose_102.html"] and b"Hint" in pages["jose_102.html"]
    assert b"#error &lt;script&gt;" in pages["eve_104.html"]
    for page in [*pages.values(), (tmp_path / "handout.html").read_bytes()]:
        for word in (b"swordfish", b"secret", b"own.py", b"goldchase-course-", b"src=", b"http:"):
            assert word not in page
    assert "0 graded, 3 unchanged" in " ".join(run(*words, cwd=tmp_path).stdout.split())


@needs_sandbox
def test_the_untouched_skeleton_earns_only_what_it_does(tmp_path):
    list(assignment.init(tmp_path / "course"))
    shutil.copytree(tmp_path / "course/starter", tmp_path / "class/ada")
    done = run("grade", "class", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (row,) = rows(tmp_path / "marks/grades.csv").values()
    assert (row["build"], row["placement"]) == ("pass", "fail")
    assert {name for name, status in row.items() if status == "pass"} <= {"build", "start"}


@needs_sandbox
def test_progress_is_shown_and_ctrl_c_loses_only_what_was_under_way(tmp_path):
    files = {f"class/{number}/game.cpp": "int main() {}" for number in range(6)}
    write(tmp_path, files | {"rubric.toml": 'checks = ["start"]', "tmp/": ""})
    words, scratch = ["grade", "class", "--jobs", "1"], {"TMPDIR": str(tmp_path / "tmp")}
    with Pty([*COURSE, *words], cwd=tmp_path, env=scratch) as terminal:
        terminal.expect(re.compile("Grading.* [1-4]/6"))
        terminal.send("\x03")
        assert terminal.wait() == 128 + signal.SIGINT
        assert "run the same command again" in terminal.text
    assert os.listdir(tmp_path / "tmp") == []
    with closing(sqlite3.connect(tmp_path / "marks/store.sqlite")) as store:
        assert 1 <= len(store.execute("SELECT student FROM results").fetchall()) <= 5


def test_a_mistake_is_one_line_and_leaves_nothing(tmp_path):
    for words in (["grade", "none.zip"], ["grade", ".", "--rubric", "none"], ["init"], []):
        done = run(*words, cwd=tmp_path)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert os.listdir(tmp_path) == []
