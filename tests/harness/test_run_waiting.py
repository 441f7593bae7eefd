"""A stuck game is found out at once, and one that is merely held up is never called hung."""

import os
import signal
import subprocess
import sys
import time

import pytest

from harness import Game, Settings
from harness.driver import clock, procfs
from harness.driver.room import Room
from harness.spec.failure import Hang

pytestmark = pytest.mark.skipif(not procfs.WAIT_NAMES or sys.platform != "linux", reason="/proc")

IMPORTS = "import os, select, signal, socket, struct, threading, time"
GREET = "os.write(4, struct.pack('ii', 2, 3))"


@pytest.fixture
def start():
    """Start a player who runs this code, and then greets the harness."""
    rooms = []

    def start_one(code, timeout=600):
        command = (sys.executable, "-IS", "-c", f"{IMPORTS}\n{code}\n{GREET}\nsignal.pause()")
        rooms.append(Room(Game("test", command, command), Settings(timeout=timeout), seed=1))
        return rooms[-1], rooms[-1].spawn(1, True)

    yield start_one
    for room in rooms:
        room.links[0].child.signal_group(signal.SIGKILL)
        room.close()


@pytest.mark.parametrize(
    "code",
    [
        "signal.pause()",
        "os.read(os.pipe()[0], 1)",
        "select.select([], [], [])",
        "select.poll().poll()",
        "lock = threading.Lock(); lock.acquire(); lock.acquire()",
        "os.mkfifo('pipe'); open('pipe')",
        "os.wait() if os.fork() else signal.pause()",
        "thread = threading.Thread(target=signal.pause); thread.start(); thread.join()",
    ],
)
def test_a_game_that_waits_for_nothing_is_stuck(start, code):
    with pytest.raises(Hang, match="asleep with nothing to wake it") as caught:
        start(code)[1].greeting()
    assert not caught.value.waited


@pytest.mark.parametrize(
    "code",
    [
        "time.sleep(0.2)",
        "select.select([], [], [], 0.2)",
        "select.poll().poll(200)",
        "lock = threading.Lock(); lock.acquire(); lock.acquire(timeout=0.2)",
        "signal.signal(14, lambda *_: 0); signal.setitimer(0, 0.2); signal.pause()",
        "os.wait() if os.fork() else (time.sleep(0.2), os._exit(0))",
        "r, w = os.pipe(); os.read(r, 1) if os.fork() else "
        "(os.setsid(), time.sleep(0.2), os.write(w, b'!'), os._exit(0))",
    ],
)
def test_a_game_that_something_will_wake_is_waited_for(start, code):
    assert start(code)[1].greeting() == (2, 3)


@pytest.mark.parametrize(
    "code", ["while True: pass", "while True: time.sleep(0.01)", "os.kill(0, signal.SIGSTOP)"]
)
def test_any_other_game_has_its_time(start, code):
    with pytest.raises(Hang, match=r"in 0\.1 s") as caught:
        start(code, timeout=0.1)[1].greeting()
    assert caught.value.waited


@pytest.mark.parametrize(("pause", "polls"), [(0.001, True), (100, False)])
def test_a_hung_game_that_polls_is_told_so(start, pause, polls):
    _, link = start(f"{GREET}\nwhile True: time.sleep({pause})", timeout=0.4)
    link.greeting()
    with pytest.raises(Hang) as caught:
        link.greeting()
    assert ("polls" in caught.value.message) == polls


def test_a_game_that_is_starved_of_cpu_is_not_hung(start):
    core = min(os.sched_getaffinity(0))
    # With a sixth of a core, this takes longer than the time-out.
    work = f"""
os.sched_setaffinity(0, [{core}])
end = time.process_time() + 0.15
while time.process_time() < end: pass"""
    spin = ["sh", "-c", "while :; do :; done"]
    rivals = [subprocess.Popen(spin, start_new_session=True) for _ in range(5)]
    try:
        for rival in rivals:
            os.sched_setaffinity(rival.pid, [core])
        assert start(work, timeout=0.5)[1].greeting() == (2, 3)
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_time_while_the_harness_stands_still_does_not_count(monkeypatch):
    stopwatch = clock.Stopwatch()
    later = time.monotonic() + 3600
    monkeypatch.setattr(time, "monotonic", lambda: later)
    stopwatch.lap([])
    assert stopwatch.seconds == clock.LONGEST_LAP


def test_a_wait_for_what_cannot_happen_ends_when_the_room_is_asleep(start):
    room, link = start("")
    link.greeting()
    assert not room.wait_until(lambda: False, 600)
    assert room.asleep() and room.settle()


def test_a_room_settles_once_its_handlers_are_done(start):
    code = "signal.signal(10, lambda *_: (sum(range(50_000)), os.write(1, b'done')))"
    room, link = start(code)
    link.greeting()
    assert room.wait_until(room.asleep, 600)
    link.child.signal_group(signal.SIGUSR1)
    room.settle()
    assert link.child.output() == "done"


@pytest.mark.parametrize("step", ["pass", "time.sleep(0.00001)"])
def test_a_room_settles_beside_a_thread_that_never_stops(start, step):
    code = f"def go():\n    while True: {step}\nif os.fork() == 0: go()"
    room, link = start(code)
    link.greeting()
    room.settle()  # The time-out is ten minutes.
    assert len(room.daemons()) == 1 and not room.asleep()
