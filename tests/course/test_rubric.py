"""The rubric, and what it makes of the handout, the feedback pages and the Gradescope bundle."""

import html
import json
import re
import zipfile
from dataclasses import replace

import pytest

from harness.checks.registry import CHECKS
from harness.course import assignment, autograder, gradescope, pages, rubric
from harness.course.systems.base import Student
from harness.grading.results import Grade, Result
from harness.spec.failure import Refusal
from tests.course.support import tree, write, zipped


@pytest.fixture
def read(tmp_path):
    return lambda text: rubric.read(write(tmp_path, {"rubric.toml": text}) / "rubric.toml")


def test_the_rubric_that_init_writes_is_the_default_and_each_comment_works(tmp_path, read):
    list(assignment.init(tmp_path))
    text = (tmp_path / "rubric.toml").read_text()
    assert read(text).plan == rubric.read(None).plan
    every = read(re.sub(r"(?m)^# (\w+ = )", r"\1", text))
    assert (every.plan.weights["win"], every.plan.weights["play-map"]) == (5, 1)
    assert replace(every.plan.settings, layout=None) == rubric.read(None).plan.settings
    assert (every.gradebook.column, every.gradebook.replace) == ("Project 2", True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_notepad_may_save_it(read, encoding):
    assert read('title = "Où"\r\nseed = 4\r\n'.encode(encoding)).title == "Où"


def test_the_narrowest_name_decides_a_mark(read):
    weights = read('checks = ["core", "live"]\n[marks]\nwin = 5\nlive = 0.5\nall = 2').plan.weights
    assert (weights["win"], weights["message"], weights["move"]) == (5, 0.5, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it is empty"),
        ("sead = 1", "no setting sead; did you mean seed"),
        ("[gradebook]\ncolum = 'a'", r"no setting colum under \[gradebook\]; did you mean column"),
        ("seed = 1.5", "seed must be a whole number"),
        ("seed = '1'", "seed must be a whole number, without quotes"),
        ("[gradebook]\n[gradebook]", "line 2.*may appear only once"),
        ("seed = 1\ntitle =\xa0'A'", "line 2.*no-break space"),
        ("seed = true", "seed must be a whole number"),
        ("[limits]\ntimeout = nan", "timeout under .limits. must be a number from"),
        ("[marks]\nwin = -1", "win under .marks. must be a number from 0"),
        ("[marks]\nhidden = ['win']", "go above the first"),
        ("[marks]\nwim = 1", "did you mean win"),
        ("[marks]\nall = 0", "no check is worth any marks"),
        ("checks = [1]", "checks must be a list"),
        ("checks = []", "checks names nothing"),
        ("hidden = ['live']", "live is hidden but not graded"),
        ("hidden = ['build']", "build cannot be hidden"),
        ("load = ['none.py']", "none.py"),
        ("map = 'none.txt'", "none.txt"),
        ("title = “Gold”", "line 1.*straight quotes"),
        ("title = 'é'".encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(Refusal, match=f"rubric.toml: .*{message}"):
        read(text)


def test_the_handout_states_exactly_what_is_graded(read):
    rules = read(
        'checks = ["core", "message"]\nskip = ["sharing"]\n'
        'hidden = ["lock-seats"]\nseed = 7\n[marks]\nlock-seats = 2.5'
    )
    page = html.unescape(pages.handout(rules))
    stated = {name for name, check in CHECKS.items() if f"<b>{name}:</b> {check.title}<" in page}
    assert stated == set(rules.plan.weights) - {"lock-seats"}
    assert "lock-seats" not in page and f"out of {len(stated) + 2.5}" in page
    command = re.search(r"--source \. --seed 7 --skip sharing --checks (\S+)<", page)
    assert set(command[1].split(",")) == stated
    assert "--checks core<" in pages.handout(rubric.read(None))


def test_init_keeps_the_instructors_work_and_the_handout_true(tmp_path):
    list(assignment.init(tmp_path))
    write(tmp_path, {"rubric.toml": "title = 'Lab <3>'", "starter/game.cpp": "mine"})
    (tmp_path / "starter/mymap.txt").unlink()
    before, rules = tree(tmp_path), rubric.read(tmp_path / "rubric.toml")
    assert assignment.handout_is_outdated(rules)
    list(assignment.init(tmp_path))
    page = (tmp_path / "handout.html").read_bytes()
    assert b"Lab &lt;3&gt;" in page and tree(tmp_path) == before | {"handout.html": page}
    assert not assignment.handout_is_outdated(rules)

    edited = page.replace(b"</h1>", b"</h1>Due on Friday")
    write(tmp_path, {"handout.html": edited})
    assert "since you have changed it" in list(assignment.init(tmp_path))[-1]
    assert (tmp_path / "handout.html").read_bytes() == edited


def test_an_edited_rubric_one_folder_down_is_never_passed_over(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"other/rubric.toml": "not ours"}))
    list(assignment.init(tmp_path / "lab 2"))
    assert assignment.find_rubric() is None
    write(tmp_path, {"lab 2/rubric.toml": "seed = 2"})
    with pytest.raises(Refusal, match=r"add --rubric 'lab 2/rubric\.toml'"):
        assignment.find_rubric()
    list(assignment.init(tmp_path))
    assert str(assignment.find_rubric()) == "rubric.toml"


def test_a_hidden_check_leaves_no_trace_in_what_students_see(read):
    rules = read('checks = ["move", "walls", "draw", "sigterm"]\nhidden = ["sigterm"]')
    evidence = dict.fromkeys(["boards", "keys", "output", "hint"], "secret")
    repeat = "goldchase-harness --source /tmp/secret --load secret.py --checks {} --replay '@1 +1'"

    def result(name, status, message, **more):
        return Result(name, CHECKS[name].group, CHECKS[name].title, status, message, 1, 0, **more)

    results = [
        result("build", "pass", "", repeat=repeat.format("build,sigterm")),
        result("sigterm", "fail", "secret", repeat=repeat.format("sigterm"), **evidence),
        result(
            "move",
            "fail",
            "Seen during sigterm.",
            seen_during="sigterm",
            repeat=repeat.format("move,sigterm"),
            **evidence,
        ),
        result("draw", "skip", "Not until sigterm passes.", blocked_by="sigterm"),
        result("walls", "fail", "Walked through.", repeat=repeat.format("walls"), boards="*1\n^"),
    ]
    grade = Grade("/tmp/secret", results)
    page = html.unescape(pages.feedback(rules, Student("1", "Ada"), [], grade, "").decode())
    report = autograder.results_for(grade, rules)
    visible = [test for test in report["tests"] if test["visibility"] == "visible"]
    assert (len(visible), report["score"]) == (4, 1) and "1 of 5" in page
    assert re.search(r"Hidden checks</b></td>\s*<td>0 / 1<", page)
    for text in (page, json.dumps(report | {"tests": visible})):
        assert not re.search("(?i)secret|sigterm", text)
        assert "goldchase-harness --source . --seed 1 --checks walls --replay '@1 +1'" in text
        assert "Walked through." in text and "*1" in text


def test_gradescope_makes_up_for_a_check_that_is_excused(read):
    rules = read('checks = ["move"]')
    results = [Result("build", "core", "", "pass", "", 1, 0)]
    results.append(Result("move", "core", "", "skip", "", 0, 0, excused=True))
    assert autograder.results_for(Grade("", results), rules)["score"] == 2


def test_the_bundle_carries_what_it_needs_and_nothing_else_of_the_instructors(tmp_path, read):
    files = {"own/checks.py": "'cave.txt'", "own/cave.txt": "", "map.txt": "1\n*   \n*** "}
    write(tmp_path, files | {"export.csv": ""})
    gradescope.write(tmp_path / "a.zip", read("load = ['own/checks.py']\nmap = 'map.txt'"))
    with zipfile.ZipFile(tmp_path / "a.zip") as bundle:
        names = set(bundle.namelist())
        for script in ("setup.sh", "run_autograder"):
            assert bundle.getinfo(script).external_attr >> 16 & 0o100
        assert b"jinja2" in bundle.read("requirements.txt")
    assert {n for n in names if n.startswith("course/")} == {
        f"course/{n}" for n in [*files, "rubric.toml"]
    }
    assert {"harness/cpp/kit/Map.h", "harness/course/starter/Makefile"} <= names


@pytest.mark.parametrize("path", ["../own.py", "{}/in/own.py"])
def test_a_check_that_the_bundle_could_not_find_is_refused(tmp_path, path):
    text = f"load = ['{path.format(tmp_path)}']"
    write(tmp_path, {"own.py": "", "in/own.py": "", "in/rubric.toml": text})
    with pytest.raises(Refusal, match="cannot carry"):
        gradescope.write(tmp_path / "a.zip", rubric.read(tmp_path / "in/rubric.toml"))


def test_a_bundle_replaces_only_a_bundle(tmp_path):
    theirs = {"submissions.zip": zipped({"a": b""}), "notes": b"mine"}
    write(tmp_path, theirs | {"a.zip": b""})
    for _ in range(2):
        gradescope.write(tmp_path / "a.zip", rubric.read(None))
    for name in theirs:
        with pytest.raises(Refusal, match="is not a bundle"):
            gradescope.write(tmp_path / name, rubric.read(None))
    assert tree(tmp_path).items() >= theirs.items()
