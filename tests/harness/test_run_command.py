"""The command as people use it, mostly on the bundled game."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness import Game
from harness.checks.registry import CHECKS
from harness.cpp import submission
from harness.report import terminal
from tests.harness.cpp.support import write
from tests.harness.support import BUNDLED, HARNESS, grade, having, run, with_traits

ROOT = Path(__file__).parent.parent.parent


def results(tmp_path, *arguments, **options):
    done = run(*arguments, "--json", tmp_path / "out.json", cwd=tmp_path, **options)
    assert done.stderr == ""
    (game,) = json.loads((tmp_path / "out.json").read_text())["games"]
    return done, {check["name"]: check for check in game["checks"]}


def test_the_bundled_game_passes_every_check(tmp_path):
    done, checks = results(tmp_path, ROOT / "maps" / "tiny.txt", "--timeout", 30)
    passed = {name for name, check in checks.items() if check["status"] == "pass"}
    assert (done.returncode, passed) == (0, set(CHECKS) - {"build"}), done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80


@pytest.mark.parametrize("path", sorted((ROOT / "maps").glob("*.txt")), ids=lambda path: path.stem)
def test_each_bundled_map_is_played_to_a_win(tmp_path, path):
    _, checks = results(tmp_path, path, "--checks", "play-map", "--timeout", 30)
    assert re.fullmatch(r"won in \d+ keys", checks["play-map"]["message"])


@pytest.mark.parametrize(
    ("content", "remark"),
    [
        ("0\n*  *\n", "no win: the map hides no gold"),
        ("1\n*****\n*   *\n*****\n", "no win: the map has no exit"),
        ("1\n***** \n*   **\n******\n", "no win: every exit is out of reach"),
        ("\ufeff2\r\n   ", "won in"),
        ("1\n   ", "won in"),
    ],
    ids=range(5),
)
def test_a_given_map_is_played_as_far_as_it_goes(tmp_path, content, remark):
    arguments = "/dev/stdin", "--checks", "play-map", "--timeout", 30
    done, checks = results(tmp_path, *arguments, stdin=content)
    assert done.returncode == 0 and remark in checks["play-map"]["message"], done.stdout


def test_checks_are_picked_left_out_and_weighted(tmp_path):
    choice = "--checks", "start,walls,steal", "--skip", "walls", "--weight", "all=2,steal=5"
    done, checks = results(tmp_path, "--command", BUNDLED, *choice, "--timeout", 30)
    assert {name: (check["status"], check["weight"]) for name, check in checks.items()} == {
        "start": ("pass", 2),
        "steal": ("skip", 5),
    }
    assert "Score 2 of 7" in done.stdout


def test_the_steal_check_fails_a_game_that_ignores_the_option():
    game = Game.from_command(f"env UNUSED={{steal}} {BUNDLED}")
    assert having(grade(game, "steal"), "fail") == {"steal"}


def test_a_failed_walk_is_cut_short_and_its_command_repeats_it(reference, tmp_path, monkeypatch):
    (tmp_path / "ada").mkdir()
    monkeypatch.setattr(submission, "prepare", lambda *_: with_traits(reference, "wraps"))
    done, checks = results(tmp_path, "--source", "ada", "--checks", "random-walk")
    walk = checks["random-walk"]
    assert done.returncode == 1 and walk["repeat"] in done.stdout
    assert len(walk["keys"]) < 50 and "^" in walk["boards"] and "wraps round" in walk["hint"]
    _, again = results(tmp_path, *shlex.split(walk["repeat"])[1:])
    assert again["random-walk"]["boards"] == walk["boards"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_report_that_cannot_be_written_costs_no_other(tmp_path):
    done = run("--checks", "start", "--json", "/dev/full", "--csv", "out.csv", cwd=tmp_path)
    assert done.returncode == 2 and "--json: cannot write /dev/full: No space" in done.stderr
    assert (tmp_path / "out.csv").read_text("utf-8-sig").startswith("name,")
    assert "Score" in done.stdout


def test_a_report_can_share_a_file_with_standard_output(tmp_path):
    with (tmp_path / "log").open("w") as log:
        subprocess.run([*HARNESS, "--checks", "start", "--csv", "/dev/stdout"], stdout=log)
    text = (tmp_path / "log").read_text("utf-8-sig")
    assert text.startswith("name,score") and "Score 1 of 1" in text


def test_a_report_does_not_replace_an_empty_input(tmp_path):
    (tmp_path / "course.py").touch()
    done = run("--checks", "start", "--load", "course.py", "--csv", "./course.py", cwd=tmp_path)
    assert done.returncode == 2 and "already in use" in done.stderr


def test_a_report_does_not_replace_what_was_saved_during_the_run(tmp_path):
    game = f"sh -c 'echo notes >{tmp_path}/out.csv'"
    done = run("--command", game, "--checks", "start", "--csv", "out.csv", cwd=tmp_path)
    assert done.returncode == 2 and (tmp_path / "out.csv").read_text() == "notes\n"


def test_a_report_is_not_added_to_standard_input(tmp_path):
    (tmp_path / "map").write_text("1\n   \n")
    done = run("--csv", "/dev/stdin", first=lambda: os.dup2(os.open(tmp_path / "map", 0), 0))
    assert done.returncode == 2 and (tmp_path / "map").read_text() == "1\n   \n"


def test_a_fault_of_the_harness_is_not_the_status_of_a_failed_game(monkeypatch):
    monkeypatch.setattr(terminal, "list_checks", None)
    done = run("--list")
    assert done.returncode == 2 and "Traceback" in done.stderr


@pytest.mark.parametrize(("game", "pattern"), [("{}/game.cpp", "class/*"), ("{}.cc", "class/*.cc")])
def test_a_whole_class_is_not_graded_as_one_game(tmp_path, game, pattern):
    write(tmp_path / "class", {game.format(name): "int main() {}" for name in "abcde"})
    done = run("--source", "class", cwd=tmp_path)
    assert done.returncode == 2 and f"with --source {pattern}, or" in done.stderr


def test_paths_in_a_command_are_pinned_and_plain_words_are_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ["script", "test", "a.ini", "mymap.txt"]:
        Path(name).touch()
    here = os.getcwd()
    words = Game.from_command("sh script . a.ini --renderer test mymap.txt").first[1:]
    assert words == (f"{here}/script", here, f"{here}/a.ini", "--renderer", "test", "mymap.txt")


def test_a_loaded_file_that_exits_is_no_success(tmp_path):
    (tmp_path / "course.py").write_text("raise SystemExit(0)")
    done = run("--load", "course.py", cwd=tmp_path)
    assert done.returncode == 2 and "cannot load course.py: SystemExit" in done.stderr


def example(name):
    """A code block of the manual, which begins with this comment."""
    page = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    return re.search(rf"```python\n(# {name}\n.*?)```", page, re.DOTALL)[1]


def test_the_manuals_own_check_runs(tmp_path):
    mistakes = """
@check("course")
def never(table):
    assert table.start(MINE).notices == 1, "no welcome"

@check("course")
def buggy(table):
    table.start(MINE).jump()
"""
    (tmp_path / "course.py").write_text(example("course.py") + mistakes)
    done, checks = results(tmp_path, "--load", "course.py", "--checks", "course", "--timeout", 30)
    assert [check["status"] for check in checks.values()] == ["pass", "fail", "error"]
    assert "no welcome" in checks["never"]["message"]
    assert re.search(r"'jump' \(course.py, line \d+\)", checks["buggy"]["message"])
    assert done.returncode == 2


def test_the_manuals_pytest_example_runs(tmp_path):
    (tmp_path / "test_course.py").write_text(example("test_course.py"))
    argv = [sys.executable, "-m", "pytest", "-q", "-p", "harness.pytest_plugin"]
    good, bad = (
        subprocess.run([*argv, *more], cwd=tmp_path, capture_output=True, text=True).stdout
        for more in ([], ["--game-command", "false"])
    )
    assert "1 passed" in good, good
    assert "1 failed" in bad and "ended with status 1 before making a Map" in bad


def test_the_manual_lists_every_check_as_it_is():
    page = (ROOT / "docs" / "checks.md").read_text(encoding="utf-8")
    assert [c.name for c in CHECKS.values() if f"| `{c.name}` | {c.title} |" not in page] == []


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("--checks wals", "did you mean walls?"),
        ("--weight nothing=1", "no check or group is named 'nothing'"),
        ("--weight win=nan", "not a number from 0"),
        ("--checks win --skip core", "no checks are left"),
        ("--checks play-map", "needs a MAP"),
        ("--jobs 0", "not a whole number from 1"),
        ("--join-command true", "goes with --command"),
        ("--command ''", "it is empty"),
        ("--command ./nothing", "cannot run ./nothing"),
        ("--source nowhere", "there is no folder nowhere"),
        ("--json no/folder/x", "cannot write no/folder/x"),
        ("--source . .. --gradescope x", "holds one student's score"),
        ("--source . .. --show --checks win", "plays one game"),
        ("--show", "name a check"),
        ("--json x --csv x", "already in use"),
        ("--load nothing.py", "cannot load nothing.py"),
        ("--replay 1:h", "begins with +1"),
        ("nothing.txt", "cannot read the map nothing.txt"),
        ("/dev/zero", "at most 1000 columns"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(tmp_path, arguments, complaint):
    done = run(*shlex.split(arguments), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert complaint in done.stderr
