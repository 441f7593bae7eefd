"""Writing checks: what the manual promises to those who load their own or use pytest."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness import FOOL, MINE, Failure, Game, Settings, Skip, Table
from harness.checks.registry import CHECKS, check, prerequisites
from harness.spec.failure import Refusal
from tests.harness.support import run, with_traits

LOADED = """
from harness import MINE, Failure, Skip, check

class Ours(Failure):
    pass

@check
def bare(table):
    table.start(MINE)

@check("course")
def by_keyword(table):
    raise Failure(message="x")

@check("course")
def own_class(table):
    raise Ours("y", hint="z")

@check("course", needs=[by_keyword])
def by_function(table):
    pass

@check("course")
def returns_false(table):
    return 1 == 2

@check("course", needs="start")
def skips(table):
    raise Skip("why")

@check("course")
def no_exit(table):
    player = table.start("0\\n****\\n*  *\\n****")
    player.walk_to(5)
    player.leave()
"""


def test_the_ways_of_writing_a_check(tmp_path):
    (tmp_path / "course.py").write_text(LOADED)
    options = "--load course.py --checks bare,course --timeout 30 --json out"
    done = run(*options.split(), cwd=tmp_path)
    (game,) = json.loads((tmp_path / "out").read_text())["games"]
    assert (done.returncode, done.stderr) == (1, "")
    assert {each["name"]: (each["status"], each["message"]) for each in game["checks"]} == {
        "bare": ("pass", ""),
        "by-keyword": ("fail", "x"),
        "own-class": ("fail", "y"),
        "by-function": ("skip", "Cannot be judged until by-keyword passes: x"),
        "returns-false": ("fail", "returns-false"),
        "skips": ("skip", "why"),
        "no-exit": ("skip", "Player 1 found no way to an exit."),
    }


def test_a_check_whose_body_would_never_run_is_refused():
    async def waits(table):
        pass

    def yields(table):
        yield

    for function in (waits, yields):
        with pytest.raises(Refusal, match="plain function"):
            check("course")(function)


def test_asking_for_a_notice_that_never_came_is_a_failure(reference):
    game = with_traits(reference, "silent-fool")
    with Table(game, Settings(timeout=20), judges=lambda rule: False) as table:
        player = table.start(MINE)
        player.fetch(FOOL)
        with pytest.raises(Failure, match="no notices"):
            player.texts[-1]


def test_joining_before_a_game_has_started_names_the_mistake():
    with (
        Table(Game.bundled(), Settings()) as table,
        pytest.raises(ValueError, match="no game has been"),
    ):
        table.join()


def test_locks_are_watched_in_every_game_from_then_on(reference):
    with Table(with_traits(reference, "moves-unlocked"), Settings(timeout=20)) as table:
        table.watch_locks()
        table.start(MINE)
        with pytest.raises(Failure, match="semaphore was not held"):
            table.start(MINE).step_aside()


def test_a_check_that_gathers_more_players_than_the_game_seats_is_skipped(reference):
    with Table(with_traits(reference, "join:exit"), Settings(), judges=lambda rule: False) as table:

        def scene():
            _first, _second = table.gather(MINE, 2)

        with pytest.raises(Skip, match="before making a Map"):
            table.require(scene)


def test_skip_skips_under_pytest(tmp_path):
    test = "from harness import Skip\ndef test_it(table):\n    raise Skip('why not')\n"
    (tmp_path / "test_course.py").write_text(test)
    argv = [sys.executable, "-m", "pytest", "-qrs", "-p", "harness.pytest_plugin"]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "1 skipped" in done.stdout and "why not" in done.stdout


def test_prerequisites_come_most_basic_first():
    needed = prerequisites(CHECKS["sharing"])
    assert (needed[:2], set(needed[2:4]), needed[4:]) == (
        ["build", "start"],
        {"join", "move"},
        ["shared-board"],
    )


def test_every_call_in_the_manuals_table_exists():
    page = (Path(__file__).parents[2] / "docs" / "checks.md").read_text(encoding="utf-8")
    with Table(Game.bundled(), Settings(timeout=30)) as table:
        owners = {"table": table, "player": table.start(MINE)}
        for owner, cell in re.findall(r"(?m)^\| `(table|player)\.(.*?) \|", page):
            for name in re.findall(r"(?:^|, `)(\w+)", re.sub(r"\(.*?\)", "", cell)):
                assert hasattr(owners[owner], name), name
