"""The order in which work is given out. The checks here are stand-ins that start no game."""

import errno
import os
import signal
import weakref
from functools import partial

import pytest

from harness import Game, Settings
from harness.checks.registry import select
from harness.driver.machine import MachineError, Shortage
from harness.grading import runner, scheduler
from harness.grading.plan import Plan
from harness.grading.results import Outcome

CHECKS = select(["start", "move", "walls", "quit"])
PLAN = Plan(CHECKS, {check.name: 1 for check in CHECKS}, Settings())


def entry(name):
    return scheduler.Entry(name, partial(Game, name, (), (), keeps_apart=True), [])


@pytest.fixture
def play(monkeypatch):
    """Sets the function of a check's name and a game's that stands in for playing."""

    def set_play(function):
        def run_check(check, game, *rest):
            return Outcome("pass", str(function(check.name, game.name)))

        monkeypatch.setattr(runner, "run_check", run_check)
        monkeypatch.setattr(runner, "foregone", lambda *_: None)

    return set_play


def test_games_are_taken_up_late_and_forgotten_early(play):
    play(lambda check, game: os.getpid())
    alive = weakref.WeakSet()

    def entries():
        for number in range(20):
            alive.add(made := entry(str(number)))
            yield made

    counts = [len(alive) for _ in scheduler.run(entries(), PLAN, 2, None)]
    assert len(counts) == 20 and max(counts) <= 6


def test_a_worker_serves_one_game_after_another(play):
    play(lambda check, game: os.getpid())
    workers = [
        {outcome.message for outcome in done.outcomes.values()}
        for done in scheduler.run(map(entry, "ab"), PLAN, 1, None)
    ]
    assert len(workers[0]) == 1 and workers[0] == workers[1]


@pytest.mark.parametrize(("shortages", "status"), [(4, "pass"), (5, "error")])
def test_a_shortage_is_an_error_only_if_it_lasts(play, monkeypatch, tmp_path, shortages, status):
    monkeypatch.setattr(scheduler, "PAUSES", [0] * 5)

    def short_at_first(check, game):
        if (check, game) == ("walls", "a") and (tries := len(os.listdir(tmp_path))) < shortages:
            (tmp_path / str(tries)).touch()
            raise Shortage("no queues")

    play(short_at_first)
    finished = scheduler.run(map(entry, "abc"), PLAN, 3, None)
    statuses = {done.name: {o.status for o in done.outcomes.values()} for done in finished}
    assert statuses == {"a": {status}, "b": {"pass"}, "c": {"pass"}}


@pytest.mark.parametrize("trouble", [OSError(errno.EMFILE, "Too many"), MemoryError(), "killed"])
def test_a_worker_that_runs_short_or_is_killed_costs_no_marks(play, tmp_path, trouble):
    def in_trouble_once(check, game):
        if check == "walls" and not os.listdir(tmp_path):
            (tmp_path / "met").touch()
            if trouble == "killed":
                os.kill(os.getpid(), signal.SIGKILL)
            raise trouble

    play(in_trouble_once)
    (done,) = scheduler.run([entry("a")], PLAN, 2, None)
    assert done.grade(PLAN).score == len(CHECKS) and os.listdir(tmp_path)


def fail_to_build():
    raise MachineError("the disk is on fire")


def test_a_game_that_cannot_be_prepared_spoils_no_other(play):
    play(lambda check, game: "")
    entries = [scheduler.Entry("a", fail_to_build, []), entry("b")]
    grades = {done.name: done.grade(PLAN) for done in scheduler.run(entries, PLAN, 1, None)}
    assert len(grades["a"].having("error")) == len(grades["b"].having("pass")) == len(CHECKS)
    assert "the disk is on fire" in grades["a"].results[0].message
