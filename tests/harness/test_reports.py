import codecs
import csv
import io
import json
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from harness import Failure, Settings
from harness.grading import verdicts
from harness.grading.results import Outcome
from harness.report import files, terminal

ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=30)
PASS = Outcome("pass")


def graded(outcomes, name="ada", waived=(), **weights):
    weights = dict.fromkeys(outcomes, 1) | weights
    return verdicts.grade(name, outcomes, weights, Settings(waived=frozenset(waived)), ["again"])


def mixed(name="ada", text="wrapped"):
    failure = Failure(text, output=text)
    outcomes = {"move": PASS, "edges": Outcome("fail", text, failure), "win": Outcome("skip", "no")}
    return graded(outcomes | {"quit": Outcome("error", "ours")}, name, move=2.5, win=10)


def test_only_a_pass_earns_marks():
    report = json.loads(files.as_gradescope([mixed()], 1))
    assert report["score"] == 2.5
    assert [(test["score"], test["max_score"], test["status"]) for test in report["tests"]] == [
        (2.5, 2.5, "passed"),
        (0, 1, "failed"),
        (0, 10, "failed"),
        (0, 1, "failed"),
    ]


def test_json_has_each_checks_name_group_status_and_message():
    (game,) = json.loads(files.as_json([mixed()], 1))["games"]
    edges = game["checks"][1]
    assert (game["name"], game["score"], game["max_score"]) == ("ada", 2.5, 14.5)
    assert [edges[key] for key in ("name", "group", "status", "message", "repeat")] == [
        *("edges", "core", "fail", "wrapped", "again --checks edges")
    ]


def test_csv_has_a_row_for_each_game_and_no_formula():
    text = files.as_csv([mixed("=1+1"), mixed('a,"b"')], 7)
    assert text.encode().startswith(codecs.BOM_UTF8)
    assert list(csv.reader(io.StringIO(text[1:]))) == [
        [
            "name",
            "score",
            "max_score",
            "pass",
            "fail",
            "skip",
            "error",
            "seed",
            "move",
            "edges",
            "win",
            "quit",
        ],
        ["'=1+1", "2.5", "14.5", "1", "1", "1", "1", "7", "pass", "fail", "skip", "error"],
        ['a,"b"', "2.5", "14.5", "1", "1", "1", "1", "7", "pass", "fail", "skip", "error"],
    ]


@given(ANY_TEXT, ANY_TEXT)
def test_junit_is_well_formed_whatever_a_game_prints(name, text):
    (suite,) = ElementTree.fromstring(files.as_junit([mixed(name, text)], 1).encode())
    assert [suite.get(key) for key in ("tests", "failures", "skipped", "errors")] == list("4111")
    assert [[child.tag for child in case] for case in suite.iter("testcase")] == [
        *([], ["failure"], ["skipped"], ["error"])
    ]


def test_the_terminal_shows_escapes_and_markup_as_text(capsys):
    text = "\x1b[2J[/bold]:smile:\x9b\u202e"
    terminal.show([mixed(text, text), mixed()], 1, details=True)
    shown = capsys.readouterr().out
    assert r"\x1b[2J[/bold]:smile:\x9b\u202e" in shown
    assert not set(shown) & set("\x1b\x9b\u202e")


def test_a_fault_seen_during_another_check_fails_its_own():
    seen = Outcome("pass", noted={"edges": Failure("Wrapped.", "edges")})
    edges, win = graded({"edges": PASS, "win": seen}).results
    assert (edges.status, edges.repeat, win.status) == ("fail", "again --checks edges,win", "pass")


def test_a_fault_in_the_way_fails_the_check_only_if_nothing_else_would_report_it():
    fault = Failure("Crashed.", "quit")
    blocked = {"win": Outcome("skip", "Crashed.", fault, blocked_by="quit")}
    assert graded(blocked).results[0].status == "fail"
    assert graded(blocked, waived=["quit"]).results[0].status == "skip"
    assert graded(blocked | {"quit": Outcome("fail", "", fault)}).results[0].status == "skip"
