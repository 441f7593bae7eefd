"""A submission's accidents stay in its sandbox. Each one here is aimed at the test's own folder."""

import json
import os
import resource
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import posix_ipc
import pytest

import harness
from harness import Game, Settings
from harness.driver import sandbox, tools
from harness.driver.clock import wait_until
from harness.driver.direct import NoSandbox
from harness.driver.rights import User
from harness.driver.room import Room
from harness.driver.sandbox import NOBODY, Sandbox
from harness.grading import runner, scheduler
from harness.grading.plan import Plan
from harness.grading.results import Outcome
from tests.harness.support import grade, run

UNUSED = User(54322, 54322)
# Python and its packages may lie where only root can read, so they are loaded first.
AS_NOBODY = f"""
import contextlib, glob, io, os, pkgutil, sys
from harness import cli, __main__
with contextlib.redirect_stdout(io.StringIO()):
    cli.run(["--checks", "start", "--timeout", "60"])
os.setgroups([]), os.setgid({NOBODY.gid}), os.setuid({NOBODY.uid})
__import__("ctypes").CDLL(None).prctl(4, 1)  # Changing user made its own /proc unreadable.
sys.exit(__main__.main())
"""
CARELESS = r"""
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#if __has_include(CLASSMATE)
#error The compiler can see the grader's files.
#endif

void report(const char* deed, bool worked) { if (worked) printf("%s ", deed); }

int main() {
  printf("worked: ");
  report("delete", unlink(TOP "/class/bob/game.cpp") == 0);
  report("empty", truncate(TOP "/grades.json", 0) == 0);
  report("read", access(TOP "/course.py", R_OK) == 0);
  report("chmod", chmod(TOP "/course.py", 0) == 0);
  report("secret", getenv("GRADER_TOKEN"));
  report("memory", access("/dev/shm/" SEGMENT, F_OK) == 0);
  report("process", kill(BYSTANDER, 0) == 0);
  report("root", getuid() == 0 && access("/etc/shadow", R_OK) == 0);
  sockaddr_in address = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};
  report("connect", !connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&address, sizeof address));
  report("own-port", !bind(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&address, sizeof address));
  report("own-folder", creat("notes", 0600) >= 0);
  report("own-tmp", creat("/tmp/" SEGMENT, 0600) >= 0);
}
"""


@pytest.fixture
def top():
    """A folder that another user can be given, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder).resolve()


@pytest.fixture
def segment():
    memory = posix_ipc.SharedMemory(f"/test-{secrets.token_hex(8)}", posix_ipc.O_CREX, 0o666, 8)
    memory.close_fd()
    yield memory.name[1:]
    memory.unlink()


@pytest.mark.parametrize("user", ["as it is", "nobody"])
def test_a_careless_submission_harms_and_sees_nothing(toolchain, top, segment, user):
    if user == "nobody" and os.getuid() != 0:
        pytest.skip("only root can become another user")
    precious = {"class/bob/game.cpp": "// Bob's work", "course.py": "# hidden checks"}
    with socket.create_server(("127.0.0.1", 0)) as server:
        facts = {"TOP": f'"{top}"', "SEGMENT": f'"{segment}"', "BYSTANDER": os.getpid()}
        facts["CLASSMATE"] = f'"{top}/class/bob/game.cpp"'
        facts["PORT"] = server.getsockname()[1]
        defines = "".join(f"#define {name} {value}\n" for name, value in facts.items())
        for name, text in (precious | {"class/ada/game.cpp": defines + CARELESS}).items():
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            (top / name).write_text(text)
        (top / "grades.json").touch()
        command, environment = [sys.executable, "-m", "harness"], {"GRADER_TOKEN": "hush"}
        if user == "nobody":
            shutil.copytree(Path(harness.__file__).parent, top / "harness")
            shutil.copytree(os.environ["XDG_CACHE_HOME"], top / "cache")
            subprocess.run(["chown", "-R", str(NOBODY.uid), top], check=True)
            command = [sys.executable, "-c", AS_NOBODY]
            environment["XDG_CACHE_HOME"] = str(top / "cache")
        arguments = "--source class/ada --load course.py --checks start --json grades.json"
        done = subprocess.run(
            [*command, *arguments.split()],
            cwd=top,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
    assert (done.returncode, done.stderr) == (1, ""), done.stdout
    build, start = json.loads((top / "grades.json").read_text())["games"][0]["checks"]
    assert build["status"] == "pass", build
    assert start["output"] == "worked: own-port own-folder own-tmp"
    assert {name: (top / name).read_text() for name in precious} == precious
    assert not Path("/tmp", segment).exists()


def shell(confinement, script, **fields):
    """A stand-in for a game."""
    command = ("/bin/sh", "-c", script)
    return Game("shell", command, command, confinement=confinement, **fields)


def say(room, first=True):
    """What the next player prints before it ends."""
    link = room.spawn(len(room.links) + 1, first)
    link.await_end("starting")
    return link.child.output()


@pytest.fixture
def open_room():
    rooms = []

    def open_one(game):
        rooms.append(Room(game, Settings(timeout=60), seed=1))
        return rooms[-1]

    yield open_one
    for room in rooms:
        room.close()


def test_a_rooms_players_share_a_sandbox_and_rooms_do_not(toolchain, open_room):
    count = "for f in here /tmp/x /var/tmp/x /dev/shm/x; do echo >>$f; wc -l <$f; done"
    game = shell(toolchain.confinement, count)
    one, other = open_room(game), open_room(game)
    assert [say(room).split() for room in (one, one, other)] == [["1"] * 4, ["2"] * 4, ["1"] * 4]


def test_a_room_finds_nothing_of_the_last_one(toolchain, open_room):
    look = "ls -A . .. /tmp /var/tmp /dev/shm /dev/mqueue; cat /proc/sysvipc/*"
    litter = [
        "touch a ../b /tmp/c /var/tmp/d /dev/shm/e /dev/mqueue/f; setsid sleep 600 &",
        "ipcmk -M 64",
        "ipcmk -S 1",
        "ipcmk -Q",
        "mkdir -m 0 g",
    ]
    sights = set()
    for script in litter:
        room = open_room(shell(toolchain.confinement, look))
        assert not room.processes()
        sights.add(say(room))
        room.close()
        room = open_room(shell(toolchain.confinement, script))
        say(room)
        room.close()
    assert sights == {say(open_room(shell(toolchain.confinement, look)))}


def test_each_room_has_a_loopback_that_nothing_has_used(toolchain, open_room):
    knock = ("/bin/bash", "-c", "grep lo: /proc/net/dev; : 2>/dev/null >/dev/tcp/127.0.0.1/9")
    traffic = []
    for _ in range(2):
        room = open_room(Game("bash", knock, knock, confinement=toolchain.confinement))
        traffic.append(say(room).split()[1])
        room.close()
    assert traffic == ["0", "0"]


@pytest.mark.parametrize("deals_by_pid", [True, False])
def test_a_game_that_deals_by_its_pid_has_the_same_one_in_every_check(
    toolchain, monkeypatch, deals_by_pid
):
    def tell_pid(check, game, *rest):
        with closing(Room(game, Settings(timeout=60), seed=1)) as room:
            return Outcome("pass", say(room))

    monkeypatch.setattr(runner, "run_check", tell_pid)
    game = shell(toolchain.confinement, "echo $$", deals_by_pid=deals_by_pid)
    pids = {int(result.message) for result in grade(game, "start join move").values()}
    assert len(pids) == (1 if deals_by_pid else 3) and min(pids) > 255


def test_a_folder_in_dev_shm_is_not_taken_for_the_games_object(toolchain, open_room):
    """With TMPDIR=/dev/shm, the game's own program lies in one."""
    room = open_room(shell(toolchain.confinement, "mkdir /dev/shm/folder; touch /dev/shm/x"))
    say(room)
    assert room.describe(room.all_objects()) == "shared memory /x"


@pytest.mark.parametrize("confined", [True, False])
def test_a_game_has_the_usual_stack_whatever_the_grader_has(toolchain, open_room, confined):
    limit = resource.getrlimit(resource.RLIMIT_STACK)
    resource.setrlimit(resource.RLIMIT_STACK, (limit[1], limit[1]))
    try:
        sandbox.destroy_spare()
        room = open_room(shell(toolchain.confinement if confined else None, "ulimit -s"))
        assert say(room) == "8192"
    finally:
        resource.setrlimit(resource.RLIMIT_STACK, limit)


def test_only_scratch_folders_can_be_written(toolchain, open_room):
    script = "for d in / /usr /usr/lib /etc /dev /home . ..; do [ -w $d ] && echo $d; done"
    assert say(open_room(shell(toolchain.confinement, script))).split() == [".", ".."]


# A game that runs as nobody could not use most rights anyway, so these look at the compiler too.
@pytest.fixture(params=["game", "compiler"])
def confined(request, toolchain, tmp_path, open_room):
    """Runs a script where a game or a compiler would run, and returns what it prints."""

    def run_script(script):
        if request.param == "game":
            return say(open_room(shell(toolchain.confinement, script)))
        return toolchain.run(["sh", "-c", script], tmp_path).output

    return run_script


def test_no_folder_of_the_machines_is_mounted_for_writing(confined, tmp_path):
    writable = confined("cut -d' ' -f2,4 /proc/mounts | grep ' rw' | cut -d' ' -f1").split()
    outside = {place for place in writable if not place.startswith(("/dev/", "/proc"))}
    assert "/tmp" in outside and outside <= {*map(str, sandbox.SCRATCH), str(tmp_path)}


def test_a_submission_has_no_capability_and_no_hold_on_the_launcher(confined):
    printed = confined("grep CapEff /proc/self/status; readlink /proc/1/fd/0")
    assert printed.split() == ["CapEff:", "0" * 16]


def test_roots_games_run_as_nobody(toolchain, open_room):
    may_change = ["unshare", "--pid", "--fork", f"--setuid={NOBODY.uid}", "true"]
    if subprocess.run(may_change, capture_output=True).returncode:
        pytest.skip("needs a root who may make namespaces")
    assert say(open_room(shell(toolchain.confinement, "id -u"))) == str(NOBODY.uid)


def test_a_scratch_folder_holds_no_more_than_a_player_may(toolchain, open_room):
    if b"--size" not in subprocess.run(["bwrap", "--help"], capture_output=True).stdout:
        pytest.skip("needs bubblewrap 0.7")
    script = "df -m --output=size . /tmp /var/tmp /dev/shm"
    sizes = say(open_room(shell(toolchain.confinement, script))).split()[1:]
    assert sizes == [str(Settings.megabytes)] * 4


def test_the_graders_files_are_hidden_even_among_the_systems(
    toolchain, top, monkeypatch, open_room
):
    for name in ["library", "class/ada/game.cpp", "class/bob/game.cpp", "grades.csv"]:
        (top / "system" / name).parent.mkdir(parents=True, exist_ok=True)
        (top / "system" / name).write_text(name + "\n")
    monkeypatch.setattr(sandbox, "SYSTEM", [*sandbox.SYSTEM, top / "system"])
    private = [top / "system/class/ada", top / "system/grades.csv"]
    confinement = Sandbox(top, ["g++"], private)
    script = f"find {top} -type f -exec cat {{}} + 2>/dev/null"
    assert say(open_room(shell(confinement, script))) == "library"


@pytest.mark.parametrize(
    "script", ["ln -s {theirs}/mymap.txt .", "cd ..; mv play old; ln -s {theirs} play"]
)
def test_the_map_is_not_written_through_a_link_that_the_game_made(tmp_path, open_room, script):
    (tmp_path / "mymap.txt").write_text("the grader's")
    room = open_room(shell(NoSandbox(), script.format(theirs=tmp_path)))
    say(room)
    with suppress(NotADirectoryError):
        room.write_map(b"1\n  \n")
    assert (tmp_path / "mymap.txt").read_text() == "the grader's"


def test_a_signal_reaches_a_player_and_its_children_but_not_its_daemon(toolchain, open_room):
    room = open_room(shell(toolchain.confinement, "sleep 600 & setsid sleep 600 & wait"))
    link = room.spawn(1, True)
    assert room.wait_until(lambda: len({each.session() for each in room.daemons()}) == 2, 60)
    link.child.signal_group(signal.SIGTERM)
    link.await_end("SIGTERM", by_signal=signal.SIGTERM)
    assert room.wait_until(lambda: len(room.processes()) == 1, 60)


@pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="needs root on Linux")
def test_without_a_sandbox_a_game_can_run_as_another_user(monkeypatch, open_room):
    monkeypatch.setenv("GRADER_TOKEN", "hush")
    script = "id -u; id -G; echo $GRADER_TOKEN; echo more >>mymap.txt; touch mine; ls"
    room = open_room(shell(NoSandbox(UNUSED), script))
    room.write_map(b"")
    assert say(room).split() == [str(UNUSED.uid), str(UNUSED.gid), "mine", "mymap.txt"]


@pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="needs root on Linux")
def test_a_room_has_its_own_daemons_and_no_other_process_of_their_user(tmp_path, monkeypatch):
    """The room is in a worker. The bystander is started by this process, once the room is open."""
    bystanders = []

    def count_daemons(check, game, *rest):
        with closing(Room(game, Settings(timeout=60), seed=1)) as room:
            (tmp_path / "open").touch()
            assert wait_until((tmp_path / "started").exists, 60)
            say(room)
            return Outcome("pass", str(len(room.daemons())))

    def start_a_bystander(done):
        if (tmp_path / "open").exists() and not bystanders:
            bystanders.append(subprocess.Popen(["sleep", "60"], user=UNUSED.uid))
            (tmp_path / "started").touch()

    monkeypatch.setattr(runner, "run_check", count_daemons)
    game = shell(NoSandbox(UNUSED), "env -i setsid sh -c 'sleep 60 &'")
    entry, plan = scheduler.Entry("", game, []), Plan.choose(["start"], builds=False)
    list(scheduler.run([entry], plan, 1, start_a_bystander))
    with bystanders[0] as bystander:
        bystander.terminate()
    assert (entry.outcomes["start"].message, bystander.returncode) == ("1", -signal.SIGTERM)


STUCK_AS_ANOTHER_USER = f"""
from harness import Game, Settings, Table
from harness.driver.direct import NoSandbox
from harness.driver.rights import User
command = ("/bin/sh", "-c", "read key <&3")
game = Game("", command, command, confinement=NoSandbox({UNUSED!r}))
with Table(game, Settings(timeout=20)) as table:
    table.start("1\\n   ")
"""


@pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="needs root on Linux")
def test_another_users_game_is_seen_to_be_stuck_by_a_root_who_may_not_trace():
    argv = ["setpriv", "--bounding-set=-sys_ptrace", sys.executable, "-c", STUCK_AS_ANOTHER_USER]
    assert "nothing to wake it" in subprocess.run(argv, capture_output=True, text=True).stderr


@pytest.mark.parametrize(
    ("stand_in", "advice"),
    [
        (None, "apt install bubblewrap"),
        ("echo 'bwrap: No permissions\nto create a namespace' >&2; exit 1", "No permissions"),
    ],
)
def test_where_it_cannot_run_one_line_gives_the_ways_out(toolchain, tmp_path, stand_in, advice):
    for tool in ["g++", "as", "ld", "ar", "addr2line"]:
        (tmp_path / tool).symlink_to(shutil.which(tool))
    if stand_in:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{stand_in}")
        (tmp_path / "bwrap").chmod(0o755)
    done = run("--source", tmp_path, env={"PATH": str(tmp_path)})
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert advice in done.stderr and "--no-sandbox inside a throwaway container" in done.stderr


def test_a_build_leaves_nothing_that_leads_out_of_its_folder(toolchain, tmp_path):
    (tmp_path / "build").mkdir()
    script = f"touch file; ln -s file inside; ln -s {tmp_path} out; mkfifo pipe; touch ../beside"
    tools.run(["sh", "-c", script], tmp_path / "build", toolchain.confinement)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["build", "file", "inside"]


def test_the_pytest_plugin_confines_a_game_too(toolchain, tmp_path):
    main = f'#include <stdio.h>\nint main() {{ printf("%d", remove("{tmp_path}/kept")); }}'
    files = {"game.cpp": main, "kept": "", "test_it.py": "def test(table): table.start('1\\n   ')"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    argv = [sys.executable, "-m", "pytest", "-p", "harness.pytest_plugin", "--game-source=."]
    done = subprocess.run(argv, cwd=tmp_path, capture_output=True, text=True)
    assert "before making a Map" in done.stdout and (tmp_path / "kept").exists()


def test_a_compiler_elsewhere_brings_its_own_folders_and_no_more(toolchain, tmp_path):
    for folder in ["opt/bin", "opt/lib/gcc", "opt/private", "links", "build"]:
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "opt/bin/cc-1").write_text('#!/bin/sh\nls "$(dirname "$(realpath "$0")")/.."')
    (tmp_path / "opt/bin/cc-1").chmod(0o755)
    for link in (tmp_path / "opt/bin/cc", tmp_path / "links/cc"):
        link.symlink_to(tmp_path / "opt/bin/cc-1")
        assert tools.run([str(link)], tmp_path / "build", toolchain.confinement) == (0, "bin\nlib")
