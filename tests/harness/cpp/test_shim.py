"""The kit and the shim, tried by the experiments in probes/ with several compilers and options."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path, PurePosixPath

import pytest

from harness import Game, Settings
from harness.cpp import KIT, SHIM
from harness.cpp.build import Build
from harness.cpp.sources import Sources
from harness.driver.machine import Shortage
from harness.driver.room import Room
from harness.spec.board import Layout
from harness.spec.failure import Crash
from harness.spec.protocol import Object, checksum
from tests.harness.cpp.support import COURSE, sources

PROBES = Path(__file__).parent / "probes"
HARDENED = "-O2 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64"
COMPILERS = {"g++": "g++", "hardened g++": f"g++ {HARDENED}", "clang": f"clang++ {HARDENED}"}
EMPTY, MOVED = checksum(bytes(4)), checksum(b"\1\0\0\0")


def experiments(pattern):
    return re.findall(pattern, "".join(path.read_text() for path in sorted(PROBES.iterdir())))


def build_probe(toolchain, folder, compiler, units, course):
    files = Sources.read(PROBES).files | sources(course).files
    files[PurePosixPath("Makefile")] = f"probe:\n\t{compiler} main.cpp {units}".encode()
    return Build(Sources(files), PurePosixPath("main.cpp"), toolchain, folder).game()


@pytest.fixture(scope="session")
def probes(toolchain, tmp_path_factory):
    """Each is built when it is first asked for."""
    built = {}

    def probe(kind):
        if kind == "clang" and not shutil.which("clang++"):
            pytest.skip("needs clang")
        if kind not in built:
            how = (COMPILERS.get(kind), "locks.cpp manual.cpp others.cpp", COURSE)
            how = ("g++", "library.cpp", {}) if kind == "library" else how
            built[kind] = build_probe(toolchain, tmp_path_factory.mktemp("probe"), *how)
        return built[kind]

    return probe


@pytest.fixture
def start(probes, toolchain):
    """Start an experiment in a room of its own. Returns the link to it."""
    with ExitStack() as rooms:

        def start(name, kind="g++", seed=1):
            argv = (str(probes(kind)), name)
            game = Game(name, argv, argv, confinement=toolchain.confinement)
            start.room = Room(game, Settings(timeout=20), seed)
            rooms.enter_context(suppress(Shortage))
            rooms.callback(start.room.close)
            return start.room.spawn(1, first=True)

        yield start


@pytest.fixture
def run(start):
    """Run an experiment to its end, which must be a good one."""

    def run(*arguments, **options):
        link = start(*arguments, **options)
        link.await_end("starting")
        assert link.child.status == 0, link.child.output()
        return link

    return run


@pytest.fixture
def play(start):
    """Start an experiment that makes a Map, and wait until it asks for a key."""

    def play(*arguments):
        link = start(*arguments)
        link.handshake(Layout(2, 2, bytes(4), 0))
        link.receive()
        return link

    return play


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_the_kit_and_the_shim_compile_without_a_warning(compiler):
    if sys.platform != "linux" or not shutil.which(compiler):
        pytest.skip(f"needs {compiler} on Linux")
    argv = [compiler, "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{KIT}"]
    subprocess.run([*argv, "-std=gnu++17", SHIM / "all.cpp"], check=True)
    subprocess.run([*argv, "-std=c++11", KIT / "TestMap.cpp"], check=True)


@pytest.mark.parametrize("kind", COMPILERS)
def test_calls_keep_the_promises_of_their_manual_pages(run, kind):
    for name in experiments(r"EXPERIMENT\((man_\w+)"):
        run(name, kind)


@pytest.mark.parametrize("kind", COMPILERS)
def test_every_kind_of_lock_is_seen(run, kind):
    for name in experiments(r"\nUNDER_LOCK\((\w+)"):
        events = run(f"lock_{name}", kind).events
        assert (events.held, events.spare_unlocks, events.no_lock) == (None, 0, ""), name
        assert events.account_for(EMPTY, MOVED), name


@pytest.mark.parametrize("kind", COMPILERS)
def test_a_joiner_who_places_itself_without_the_lock_is_seen(run, kind):
    for name in experiments(r"EXPERIMENT\((joins_\w+)"):
        assert run(name, kind).events.unguarded is (name != "joins_under"), name


@pytest.mark.parametrize(
    ("name", "words"), [("wide", "made with the value 5"), ("private", "cannot see")]
)
def test_a_semaphore_that_keeps_nobody_out_is_no_lock(run, name, words):
    events = run(name).events
    assert events.locks == 0 and words in events.no_lock


def test_another_players_signal_does_not_end_a_wait_for_the_lock(run):
    run("signal_while_waiting")


def test_an_unnamed_semaphore_that_is_given_back_twice_is_caught(run):
    assert run("spare_post").events.spare_unlocks == 1


def test_a_signal_interrupts_getkey_unless_its_handler_asks_for_a_restart(play):
    link = play("keys")
    for number in [signal.SIGUSR1, signal.SIGUSR2] * 50:
        link.child.signal_group(number)
        link.ask(b"\r")
    assert list(link.events.notices) == ["-1", "10", "10"] * 50


def signal_in_turn(room, link, *numbers):
    for number in numbers:
        link.child.signal_group(number)
        assert room.wait_until(room.asleep, 20)


def test_a_storm_of_signals_dies_down_until_the_board_changes(play, start):
    link = play("keys")
    signal_in_turn(start.room, link, *[signal.SIGUSR1] * 6)
    assert list(link.events.notices) == ["-1"] * 3
    signal_in_turn(start.room, link, signal.SIGUSR2, signal.SIGUSR1)
    assert list(link.events.notices) == ["-1"] * 4


def test_only_a_change_that_is_drawn_without_a_key_is_a_redraw(play, start):
    link = play("redraws")
    signal_in_turn(start.room, link, signal.SIGUSR1, signal.SIGUSR2)
    link.ask(b".")
    assert link.events.redrawn == 0
    signal_in_turn(start.room, link, signal.SIGUSR2, signal.SIGUSR1)
    assert link.events.redrawn == 1


@pytest.mark.parametrize("kind", ["g++", "hardened g++"])
@pytest.mark.parametrize("name", ["keys_after_poll", "keys_after_select"])
def test_a_game_may_wait_on_standard_input_for_its_keys(play, start, name, kind):
    link = play(name, kind)
    link.ask(b"a")
    assert list(link.events.notices) == ["97"]


def test_getkey_does_not_wait_after_nodelay(run):
    run("no_delay")


def test_a_game_may_ask_for_a_key_after_unmapping_the_board(play):
    link = play("last_key")
    link.ask(b" ")
    link.await_end("the key")
    assert link.child.status == 0


def test_the_dialogs_pass_over_other_keys_and_take_110_characters(play):
    link = play("chat", "library")
    for key in b"1x5ab\x7f" + b"c" * 120 + b"\n":
        link.ask(bytes([key]))
    link.await_end("Enter")
    assert link.child.output() == "16 a" + "c" * 109


def test_drawing_before_the_move_is_seen(play):
    link = play("draws_too_soon")
    assert [(link.ask(key), link.events.stale)[1] for key in (b"g", b"p")] == [0, 1]


@pytest.mark.parametrize(
    ("name", "kind"), [*(("chance", kind) for kind in COMPILERS), ("library_chance", "library")]
)
def test_every_source_of_chance_follows_the_seed(run, name, kind):
    first, again, other = (run(name, kind, seed).child.output().split() for seed in (1, 1, 2))
    assert first == again
    assert all(ours != theirs for ours, theirs in zip(first, other, strict=True))


def test_the_librarys_waits_and_streams_work(run):
    run("library_waits", "library")


def test_a_daemon_is_ready_after_a_pause_and_its_files_get_no_events(run):
    assert Object("shm", "/by-the-daemon") in run("daemon_then_sleep").events.objects


def test_a_daemon_is_ready_before_the_next_key(play):
    assert play("daemon_then_key").last.board[0] == 1


def test_nobody_waits_for_a_daemon_that_spins(run):
    run("spinning_daemon")


def test_a_signal_reaches_nobody_outside_the_room(run):
    run("strangers")


@pytest.mark.parametrize("kind", COMPILERS)
def test_paths_on_the_students_machine_lead_to_the_rooms_folder(run, kind):
    run("paths", kind)


@pytest.mark.parametrize(
    ("name", "lacks"),
    [("no_queues", {"mq"}), ("few_descriptors", {"mq"}), ("leaks_descriptors", set())],
)
def test_a_shortage_is_reported_unless_the_game_caused_it(run, name, lacks):
    assert run(name).events.lacks == lacks


def crash_line(name):
    lines = (PROBES / "others.cpp").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {name}"))


@pytest.mark.parametrize("name", experiments(r"EXPERIMENT\(crash_(\w+)"))
def test_a_crash_gives_the_students_file_and_line(start, name):
    with pytest.raises(Crash, match=rf" at others\.cpp:{crash_line(name)}, in "):
        start(f"crash_{name}").await_end("starting")


@pytest.mark.parametrize("kind", ["hardened g++", "clang"])
def test_so_does_a_crash_in_optimised_code(start, kind):
    with pytest.raises(Crash, match=rf" at others\.cpp:{crash_line('null')}, in "):
        start("crash_null", kind).await_end("starting")
