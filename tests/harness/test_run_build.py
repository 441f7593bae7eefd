"""Submissions as students hand them in."""

import json
import secrets
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from harness import MINE, Game, Settings, Table
from harness.cpp import KIT, submission
from harness.driver import objects
from harness.spec.protocol import Object
from tests.harness.support import grade, having, run, troubles

REFERENCE = Path(__file__).parent / "reference"

# Enough of a game to be started and joined. It leans on Map.h for its standard headers.
SMALL = """
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include "Map.h"
int main(int argc, char** argv) {
  int fd = shm_open("/small", O_RDWR | O_CREAT, 0600);
  ftruncate(fd, 106);
  char* board = (char*)mmap(0, 106, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  int seat = SEAT, at = 0;
  if (seat < 0 || seat > 4) return 1;
  if (!board[105]++) {
    FILE* map = fopen(MAP, "r");
    for (int c; (c = getc(map)) > 0;) if (c == ' ' || c == '*') board[at++] = c == '*' ? G_WALL : 0;
    board[16] = G_GOLD, board[17] = board[18] = G_FOOL;
  }
  board[20 + seat] = 1 << seat;
  for (Map view(board, 7, 15); view.getKey() != 'Q';) {}
}
"""


def small(map_="argv[1]", seat="board[105]"):
    return SMALL.replace("SEAT", seat).replace("(MAP", f"({map_}")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def build(toolchain, tmp_path):
    def build(files, main=""):
        source = write(tmp_path / "hand in", files) / main
        return submission.prepare(str(source), toolchain, tmp_path / "out", Settings(timeout=20))

    return build


@pytest.mark.parametrize(
    ("code", "usage"),
    [
        (small(), "`game {map}`, then `game`"),
        (small('"mymap.txt"'), "`game`"),
        (small('"../maps/cave.txt"'), "`game`"),
        (small('"mymap.txt"', "argc > 1 ? atoi(argv[1]) - 1 : -1"), "`game {player}`"),
        (small("argv[2]", "argc > 2 ? atoi(argv[1]) - 1 : -1"), "`game {player} {map}`"),
    ],
    ids=range(5),
)
def test_how_a_game_takes_its_map_is_found_out(build, code, usage):
    game = build({"game.cpp": code})
    assert game.note == f"built game.cpp; run as {usage}"
    assert troubles(grade(game, "start join")) == {}


def test_the_game_is_found_among_clutter_and_built_unchanged(build, tmp_path):
    files = {
        "p1/src/-mine.cc": '#include "help.h"\n' + small("path(argv)") + "void f() { std::cout; }",
        "p1/include/help.h": "const char* path(char**);",
        "p1/src/help.cpp": 'extern "C" int in_c();\n'
        "const char* path(char** argv) { return (void*)argv[WHICH + in_c()]; }",
        "p1/src/plain.c": "int in_c(void) { int class = 0; return class; }",
        "p1/Makefile": "FLAGS=-DWHICH=1 -fpermissive\ngame: src/-mine.cc\n\tg++ $(FLAGS) $^",
        "p1/src/Map.h": "#include <iostream>\nclass Map { Screen theMap; };",
        "p1/src/goldchase.h": "enum { G_WALL = 0x20, G_GOLD = 0x40, G_FOOL = 0x80 };",
        "p1/src/Map.cpp": "the given Map",
        "p1/src/Screen.cpp": "the given Screen",
        "p1/src/libmap.a": "stale",
        "p1/src/notes.cpp": "not even C++",
        "p1/src/old.cpp": "int main() { Map shm_open; }" + "int padding;" * 200,
    }
    game = build(files)
    assert game.note.startswith("built p1/src/-mine.cc;"), game.build_failure
    folder = tmp_path / "hand in"
    found = {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}
    assert found == files


def test_code_from_before_cpp17_builds(build):
    assert not build({"old.cpp": "void f() throw(int) {}\n" + small()}).build_failure


def test_a_broken_game_is_not_passed_over_for_a_scratch_file(build):
    files = {"game.cpp": small().replace("ftruncate", "ftruncat"), "scratch.cpp": "int main() {}"}
    results = grade(build(files), "core")
    assert having(results, "fail", "pass") == {"build"}
    assert "game.cpp:8:3: error: 'ftruncat' was not declared" in results["build"].output
    assert build(files, "scratch.cpp").note.startswith("built scratch.cpp")


def test_an_unnamed_semaphore_that_is_given_back_twice_is_caught(build):
    twice = "sem_t* s = (sem_t*)(board + 112); sem_init(s, 1, 1); sem_post(s);\n  for (Map"
    game = build({"game.cpp": "#include <semaphore.h>" + small().replace("for (Map", twice)})
    with Table(game, Settings(timeout=20)) as table:
        assert table.start(MINE).link.events.spare_unlocks == 1


def test_a_batch_goes_on_past_bad_submissions(toolchain, tmp_path):
    shutil.copytree(REFERENCE, tmp_path / "ada")
    write(
        tmp_path,
        {"bob/README": "soon", "di.zip": "PK", "cy/a.cpp": "int main() { *(volatile int*)0 = 0; }"},
    )
    files = ["--csv", "c", "--junit", "x", "--gradescope", "g", "--json", "j"]
    done = run(
        "--source", "ada", "bob", "cy/", "di.zip", "--checks", "start,win", *files, cwd=tmp_path
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert (tmp_path / "c").read_text().splitlines()[1:] == [
        "ada,3,3,3,0,0,0,1,pass,pass,pass",
        "bob,0,3,0,1,2,0,1,fail,skip,skip",
        "cy,1,3,1,1,1,0,1,pass,fail,skip",
        "di.zip,0,3,0,1,2,0,1,fail,skip,skip",
    ]
    assert json.loads((tmp_path / "g").read_text())["score"] == 4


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
        assert having(grade(replace(game, first=game.later), "start"), "fail") == {"start"}
        assert len(things) == 3 and all(map(objects.exists, things))
