"""The harness destroys nothing, and never blames a game for the grader's machine."""

import json
import os
import resource
import secrets
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import posix_ipc
import pytest

from harness import Game, Settings
from harness.checks.registry import select
from harness.cpp import submission
from harness.driver import objects, sysv, tools
from harness.driver.clock import wait_until
from harness.driver.direct import NoSandbox
from harness.driver.machine import Shortage
from harness.grading import batch, scheduler
from harness.grading.plan import Plan
from harness.spec.protocol import Object
from tests.harness.cpp.support import COURSE, write
from tests.harness.cpp.support import game as small_game
from tests.harness.support import BUNDLED, HARNESS, grade, having, marked, run, troubles

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/shm and /proc")
REFERENCE = Path(__file__).parent / "reference"


def refused(done, complaint):
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1), done
    assert complaint in done.stderr


# ---- what the machine lacks ----


@pytest.mark.parametrize(
    ("which", "limit", "complaint"),
    [
        (resource.RLIMIT_NOFILE, 24, "ulimit -n"),
        (resource.RLIMIT_FSIZE, 4096, "ulimit -f"),
        (resource.RLIMIT_DATA, 400 << 20, "ulimit -d"),
        (resource.RLIMIT_CPU, 60, "ulimit -t"),
        (resource.RLIMIT_NPROC, 100, "ulimit -u"),
        (resource.RLIMIT_STACK, 4 << 20, "ulimit -s"),
    ],
)
def test_a_limit_that_is_too_low_is_lifted_or_refused(which, limit, complaint):
    def run_under(hard):
        return run("--checks", "start", first=lambda: resource.setrlimit(which, (limit, hard)))

    refused(run_under(limit), complaint)
    assert run_under(resource.getrlimit(which)[1]).returncode == 0


@pytest.mark.parametrize(
    ("options", "place", "game", "complaint"),
    [
        ("size=4k", "/dev/shm", [], "/dev/shm has less than 8 MB free"),
        ("size=4k", "$TMPDIR", [], "set TMPDIR"),
        ("size=4k", "$TMPDIR", ["--csv", "grades"], "cannot write grades: No space"),
        ("size=4k", "$TMPDIR", ["--source", REFERENCE], "set TMPDIR"),
        ("noexec", "$TMPDIR", ["--source", REFERENCE], "(noexec)"),
    ],
)
def test_a_full_or_noexec_folder_is_refused(toolchain, tmp_path, options, place, game, complaint):
    command = shlex.join([*HARNESS, "--checks", "start", *map(str, game)])
    filling = "echo >the-last-block;" if "--csv" in game else ""
    script = f"mount -t tmpfs -o {options} none {place} || exit 77; cd {place}; {filling} {command}"
    argv = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    done = subprocess.run(argv, capture_output=True, text=True, env=environment)
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        pytest.skip("cannot mount a folder of its own")
    refused(done, complaint)


@pytest.mark.parametrize(
    ("printed", "is_the_machines"),
    [
        ("ld: final link failed: No space left on device", True),
        ("g++: fatal error: Killed signal terminated program cc1plus", True),
        ("a.cpp:1:2: error: #error No space left on device", False),
        ('    5 | puts("Too many open files")', False),
    ],
)
def test_a_compiler_that_the_machine_let_down_fails_no_build(tmp_path, printed, is_the_machines):
    try:
        tools.run(["sh", "-c", 'echo "$0"; exit 1', printed], tmp_path, NoSandbox())
    except Shortage:
        assert is_the_machines
    else:
        assert not is_the_machines


@pytest.mark.parametrize(("kills", "status"), [(1, "pass"), (1000, "fail")])
def test_a_player_who_is_killed_only_once_loses_no_mark(tmp_path, kills, status):
    script = f"echo >>{tmp_path}/starts; [ $(wc -l <{tmp_path}/starts) -le {kills} ] && kill -9 $$"
    game = Game.from_command(f"sh -c '{script}; exec {BUNDLED}'")
    assert grade(game, "start")["start"].status == status


def test_a_parent_that_ignores_its_children_does_no_harm():
    done = run("--checks", "start", first=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert done.returncode == 0, done


def test_a_program_that_cannot_be_executed_gets_no_score(tmp_path):
    (tmp_path / "game").write_text("#!/no/such/interpreter")
    (tmp_path / "game").chmod(0o755)
    files = "--json", "j", "--csv", "c", "--gradescope", "g"
    done = run("--command", "./game", "--checks", "start,win", *files, cwd=tmp_path)
    assert done.returncode == 2 and done.stdout.count("cannot run") == 1
    assert "No score" in done.stdout
    assert json.loads((tmp_path / "j").read_text())["games"][0]["score"] is None
    assert (tmp_path / "c").read_text("utf-8").endswith("./game,,2,0,0,0,2,1,error,error\n")
    assert list(json.loads((tmp_path / "g").read_text())) == ["output"]


@pytest.fixture(scope="module")
def big_queues(toolchain, tmp_path_factory):
    """A game whose players each need three queues of the default size. Linux has room for nine."""
    opening = """for (int queue = 0; queue < 3; ++queue) {
      char name[] = {'/', char('a' + 3 * seat + queue), 0};
      if (mq_open(name, O_RDONLY | O_CREAT, 0600, nullptr) < 0) _exit(1);
    }
    timespec hold = {0, 50000000};  // so that the games overlap; the shim would cut a plain sleep
    syscall(SYS_nanosleep, &hold, nullptr)"""
    headers = "#include <mqueue.h>\n#include <sys/syscall.h>\n"
    folder = tmp_path_factory.mktemp("queues")
    write(folder / "source", COURSE | {"game.cpp": headers + small_game(then=opening)})
    game = submission.prepare(str(folder / "source"), toolchain, folder / "build", Settings())
    assert not game.build_failure, game.build_failure
    return game


def test_default_sized_queues_score_the_same_however_many_run(big_queues):
    checks = select(["start", "join"])
    plan = Plan(checks, {check.name: 1 for check in checks}, Settings(timeout=60))
    entries = [scheduler.Entry(str(number), big_queues, []) for number in range(4)]
    grades = [entry.grade(plan) for entry in scheduler.run(entries, plan, 8, None)]
    assert [each.score for each in grades] == [2] * 4, grades


def test_with_no_room_for_queues_there_is_an_error_and_no_failure(big_queues, monkeypatch):
    monkeypatch.setattr(scheduler, "PAUSES", [0] * 4)
    limit = resource.getrlimit(resource.RLIMIT_MSGQUEUE)
    resource.setrlimit(resource.RLIMIT_MSGQUEUE, (200_000, limit[1]))
    try:
        results = grade(big_queues, "start join")
    finally:
        resource.setrlimit(resource.RLIMIT_MSGQUEUE, limit)
    assert having(results, "error") == {"start", "join"}
    assert "ulimit -q" in results["join"].message


# ---- without the sandbox ----


@pytest.fixture
def unconfined(reference):
    name = f"/test-{secrets.token_hex(8)}"
    return replace(reference, confinement=NoSandbox(), environment={"IPC_NAME": name})


def test_without_a_sandbox_fixed_names_do_not_clash(unconfined):
    assert not troubles(grade(unconfined, "core message"))


def test_without_a_sandbox_an_older_object_is_kept_and_costs_no_marks(unconfined):
    older = posix_ipc.Semaphore(unconfined.environment["IPC_NAME"], posix_ipc.O_CREX)
    try:
        result = grade(unconfined, "start")["start"]
        assert objects.exists(Object("sem", older.name))
    finally:
        older.unlink()
    assert result.status == "error" and "before it started" in result.message


def test_only_the_objects_that_a_game_made_are_removed(tmp_path):
    queue = posix_ipc.MessageQueue(None, posix_ipc.O_CREX, max_messages=1, max_message_size=1)
    try:
        (tmp_path / "older").touch()
        time.sleep(1.05 - time.time() % 1)  # A queue's age is known to the second.
        lines = [f"file {tmp_path}/older", f"file {tmp_path}/newer", f"mq {queue.name}"]
        script = f"touch {tmp_path}/older {tmp_path}/newer; printf 'object %s\\n' \"$@\" >&5"
        command = ("/bin/sh", "-c", script, "sh", *lines)
        assert having(grade(Game("sh", command, command), "start"), "fail")
        assert objects.exists(Object("mq", queue.name))
    finally:
        queue.close()
        queue.unlink()
    assert (tmp_path / "older").exists()
    assert not (tmp_path / "newer").exists() or not objects.file_born(str(tmp_path))


def test_system_v_objects_are_removed_if_the_game_made_them():
    bystander = sysv.LIBC.shmget(0, 1, 0o600)
    code = f"""import ctypes
c = ctypes.CDLL(None)
c.shmat({bystander}, None, 0)
print(c.shmget(0, 1, 0o600), sem := c.semget(0, 1, 0o600), msg := c.msgget(0, 0o600))
c.semctl(sem, 0, 16, 1), c.msgsnd(msg, bytes([1] * 9), 1, 0)"""
    command = (sys.executable, "-c", code)
    try:
        numbers = grade(Game("sysv", command, command), "start")["start"].output.split()
        assert ("shm", bystander) in sysv.listed()
    finally:
        sysv.LIBC.shmctl(bystander, sysv.IPC_RMID, None)
    made = set(zip(["shm", "sem", "msg"], map(int, numbers), strict=True))
    assert min(number for _, number in made) >= 0 and not made & sysv.listed().keys()


# ---- however the harness ends ----

CATCHABLE = [signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP]
SPINNER = """#!/bin/sh
touch /dev/shm/$GOLDCHASE_ROOM-$MARK
setsid sh -c 'while :; do sleep 1; done' &
touch /dev/shm/$GOLDCHASE_ROOM-$MARK-ready
while :; do sleep 0.1; done
"""


def test_however_the_harness_ends_nothing_is_left(tmp_path):
    """Each harness gives its game a second to quit, so all of them run at once."""
    mark = secrets.token_hex(8)
    (tmp_path / "game").write_text(SPINNER)
    (tmp_path / "scratch").mkdir()

    def in_memory():
        return list(objects.SHM.glob(f"*{mark}*"))

    def start():
        return subprocess.Popen(
            [*HARNESS, "--command", f"sh {tmp_path}/game", "--timeout", "600"],
            env=os.environ | {"MARK": mark, "TMPDIR": str(tmp_path / "scratch")},
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in CATCHABLE],
        )

    harnesses = {number: start() for number in [*CATCHABLE, signal.SIGKILL]}
    started = wait_until(lambda: len(in_memory()) == 2 * len(harnesses), 60)
    for number, harness in harnesses.items():
        os.killpg(harness.pid, number)
    complaints = {number: each.communicate(timeout=60)[1] for number, each in harnesses.items()}
    assert started and wait_until(lambda: not marked(mark), 60)
    assert not in_memory() and not list((tmp_path / "scratch").iterdir())
    for number in CATCHABLE:
        assert harnesses[number].returncode == 128 + number
        assert complaints[number] == b"goldchase-harness: interrupted; no report was written\n"


def test_a_sandbox_ends_with_the_process_that_opened_it(toolchain):
    mark = secrets.token_hex(8)
    if (pid := os.fork()) == 0:
        try:
            host = toolchain.confinement.for_room([], 0)
            host.start(["/bin/sh", "-c", "setsid sleep 600 & sleep 600"], {"MARK": mark})
            time.sleep(600)
        finally:
            os._exit(0)
    started = wait_until(lambda: len(marked(mark)) >= 2, 60)
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    assert started and wait_until(lambda: not marked(mark), 60)


def test_the_builds_are_removed_even_if_the_harness_is_killed(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    if (pid := os.fork()) == 0:
        try:
            with batch._scratch_folder() as folder:
                (folder / "game").touch()
                os.kill(os.getpid(), signal.SIGKILL)
        finally:
            os._exit(0)
    assert os.waitpid(pid, 0)[1] == signal.SIGKILL
    assert wait_until(lambda: not list(tmp_path.iterdir()), 20)


def test_a_pause_of_every_process_changes_no_grade():
    mark = secrets.token_hex(8)
    argv = [*HARNESS, "--checks", "random-walk", "--steps", "3000", "--timeout", "1"]

    def signal_all(number):
        for process in marked(mark):
            with suppress(ProcessLookupError):
                os.kill(process.pid, number)

    def is_playing():
        return any(process.mapped("/dev/shm/") for process in marked(mark))

    with subprocess.Popen(argv, env=os.environ | {"MARK": mark}, stdout=subprocess.PIPE) as harness:
        assert wait_until(is_playing, 60)
        signal_all(signal.SIGSTOP)
        time.sleep(1.5)
        signal_all(signal.SIGCONT)
        assert b"1 passed" in harness.communicate(timeout=100)[0]
