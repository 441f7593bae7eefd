"""A class with bad submissions in it, and a C++ game that is run with --command."""

import secrets
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from harness import MINE, Game, Settings, Table
from harness.cpp import KIT
from harness.driver import objects
from harness.spec.protocol import Object
from tests.harness.cpp.support import COURSE, write
from tests.harness.cpp.support import game as small_game
from tests.harness.support import grade, having, run, troubles

REFERENCE = Path(__file__).parent / "reference"


def test_a_batch_goes_on_past_bad_submissions(toolchain, tmp_path):
    write(tmp_path / "ada", COURSE | {"game.cpp": small_game()})
    write(
        tmp_path,
        {"bob/README": "soon", "di.zip": "PK", "cy/a.cpp": "int main() { *(volatile int*)0 = 0; }"},
    )
    files = ["--csv", "c", "--junit", "x", "--json", "j"]
    done = run(
        "--source", "ada", "bob", "cy/", "di.zip", "--checks", "start,join", *files, cwd=tmp_path
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert (tmp_path / "c").read_text().splitlines()[1:] == [
        "ada,3,3,3,0,0,0,1,pass,pass,pass",
        "bob,0,3,0,1,2,0,1,fail,skip,skip",
        "cy,1,3,1,1,1,0,1,pass,fail,skip",
        "di.zip,0,3,0,1,2,0,1,fail,skip,skip",
    ]
    assert done.stdout.splitlines()[:3] == [
        "game    score  skipped  failed",
        "ada     3/3",
        "bob     0/3    2        build",
    ]
    assert len(done.stdout.splitlines()) < 10 and "--details" in done.stdout


@pytest.fixture(scope="module")
def prebuilt(toolchain, tmp_path_factory):
    """The reference game with TestMap alone: fixed IPC names, and chance from the clock."""
    program = tmp_path_factory.mktemp("prebuilt") / "game"
    units = [*REFERENCE.glob("*.cpp"), KIT / "TestMap.cpp"]
    subprocess.run(["g++", "-w", f"-I{KIT}", *units, "-lrt", "-o", program], check=True)
    return program


def as_command(program, traits):
    command = f"env -u GOLDCHASE_EVENTS {program}"
    environment = {"TRAITS": traits, "IPC_NAME": f"/test-{secrets.token_hex(8)}"}
    return replace(Game.from_command(command + " {map}", command), environment=environment)


def test_a_command_with_only_the_bare_protocol_passes_all_that_can_be_seen(prebuilt):
    results = grade(as_command(prebuilt, "no-last-record"), "core live")
    assert set(troubles(results)) == having(results, "skip"), troubles(results)
    assert having(results, "skip") == {"lock-moves", "lock-seats", "lock-notices", "lock-released"}


def test_a_command_that_reports_nothing_has_its_leaks_seen_and_removed(prebuilt):
    game = as_command(prebuilt, "leaks leaks-queue")
    name = game.environment["IPC_NAME"]
    results = grade(game, "clean-up quit")
    assert having(results, "fail", "skip") == {"clean-up"}
    assert f"queue {name}0, semaphore {name}, shared memory {name}" in results["clean-up"].message
    left = [Object("shm", name), Object("sem", name), Object("mq", f"{name}0")]
    assert not any(map(objects.exists, left))


def test_objects_that_were_there_before_are_left_alone(prebuilt):
    game = as_command(prebuilt, "")
    with Table(game, Settings(timeout=20)) as running:
        player = running.start(MINE)
        things = running.room.objects_of([player.link])
        with Table(game, Settings(timeout=20)) as intruding:
            intruding.open(b"")
            assert intruding.room.spawn(2, first=False).greeting() == (MINE.rows, MINE.cols)
        assert len(things) == 3 and all(map(objects.exists, things))
