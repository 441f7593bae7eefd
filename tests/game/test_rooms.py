"""Finding a room, being refused by one, and rooms that strangers have meddled with."""

import os
import signal
import subprocess
import sys

import pytest

from goldchase.room import segment
from tests.support.driver import GOLDCHASE
from tests.support.rooms import ON_LINUX, audit, eventually, leftovers, segment_path, status_of

linux = pytest.mark.skipif(not ON_LINUX, reason="the segment is a file only on Linux")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals, FIFOs or file modes")


def run(*arguments, **options):
    return subprocess.run([*GOLDCHASE, *arguments], capture_output=True, text=True, **options)


def test_a_room_is_found_whatever_the_environment_says(drive, tmp_path):
    one = drive("tiny")
    elsewhere = dict.fromkeys(("TMPDIR", "XDG_RUNTIME_DIR", "HOME", "USER"), str(tmp_path))
    two = drive(cwd=tmp_path, env=elsewhere)
    one.press()
    assert one.last.board == two.first_board


def test_the_option_beats_the_variable_and_rooms_are_apart(room, drive):
    drive("tiny")
    assert drive("arena", env={"GOLDCHASE_ROOM": f"{room}-2"}).cols == 62
    assert drive("--room", room, env={"GOLDCHASE_ROOM": f"{room}-2"}).cols == 11


@posix
def test_all_of_a_room_is_private(room, drive):
    drive("tiny")
    assert {os.stat(path).st_mode & 0o777 for path in leftovers(room)} == {0o600}


def test_the_creator_may_leave_first(room, drive):
    one, two = drive("tiny"), drive()
    one.press("Q"), one.wait()
    assert drive().cols == two.cols == 11
    assert [bool(seat) for seat in status_of(room).seats[:3]] == [True, True, False]


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_signals_leave_cleanly(room, drive, name):
    player = drive("tiny")
    player.process.send_signal(signal.Signals[name])
    assert player.wait() == (0, "")
    assert not leftovers(room)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["maze"], "another map"), (["--seed", 2], "another seed"), (["--steal"], "without stealing")],
)
def test_asking_for_another_game_is_refused(drive, refusal, arguments, words):
    player = drive("tiny", "--seed", 1)
    reason = refusal(*arguments)
    assert words in reason and "--room" in reason
    assert player.press() == (0, 0)


def test_a_joiner_can_call_a_match_but_not_change_one_that_is_under_way(room, drive, refusal):
    first = drive("tiny")
    second = drive("--wins=3", "--skill=easy")
    assert (status_of(room).match.wins_needed, status_of(room).skill) == (3, "easy")
    first.press("r"), second.press("r")
    assert "a match to 3; leave out --wins" in refusal("--wins=4")
    assert "another map" in refusal("random")
    assert drive("--match").cols == 11


def test_a_match_needs_a_map_that_can_be_won(refusal, map_file):
    assert "gold and an exit" in refusal(map_file(0, "  "), "--match")


@posix
@pytest.mark.parametrize("limit", [8, 12, 20, 28])
def test_too_few_descriptors_get_one_line_and_leave_nothing(room, limit):
    script = f'exec 3</dev/null 4>/dev/null; ulimit -n {limit}; exec "$@"'
    command = ["sh", "-c", script, "sh", *GOLDCHASE, "--renderer=test"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "ulimit" in done.stderr) == (1, 1, True)
    assert not leftovers(room)


CROWDED = """
import os, resource
from goldchase.render.test_map import TestMap

resource.setrlimit(resource.RLIMIT_NOFILE, (2000, 2000))
while os.open(os.devnull, os.O_RDONLY) < 1100:
    pass
"""


@linux
def test_descriptors_above_1024_work(drive, tmp_path):
    (tmp_path / "crowded.py").write_text(CROWDED)
    other, crowded = drive("tiny"), drive("--renderer=crowded:TestMap", cwd=tmp_path)
    other.process.kill(), other.wait()
    assert crowded.press() == (1, 0)
    crowded.press("Q")
    assert crowded.wait() == (0, "")


@posix
def test_a_fifo_is_read_once_and_never_by_a_joiner(launch, drive, tmp_path):
    os.mkfifo(fifo := tmp_path / "map")
    first = launch(fifo)
    fifo.write_text("1\n    \n")
    assert first.handshake()
    assert drive(fifo).cols == first.cols == 4


@posix
def test_waiting_for_a_fifo_can_be_interrupted(room, launch, tmp_path):
    os.mkfifo(fifo := tmp_path / "map")
    player = launch(fifo)
    with fifo.open("w"):
        player.process.terminate()
        assert player.wait() == (0, "")
    assert not leftovers(room)


@pytest.mark.parametrize("path", ["/dev/zero", "/dev/urandom", "/", sys.executable, "no-such-map"])
def test_what_is_no_map_is_refused_and_leaves_nothing(room, refusal, path):
    assert path in refusal(path)
    assert not leftovers(room)


@pytest.mark.parametrize("name", ["../../etc/x", "a b/日本 %s", "-x", "x" * 50])
def test_odd_room_names_work(room, drive, name):
    name += room[-12:]
    players = [drive("tiny", f"--room={name}") for _ in range(2)]
    assert len(status_of(name).tokens) == 2
    for player in players:
        player.press("Q"), player.wait()
    assert not leftovers(name)


@pytest.mark.parametrize("name", ["", "x" * 65, "a\nb", "\x1b[2J", "\udcff"], ids=ascii)
def test_impossible_room_names_are_refused(refusal, name):
    assert "plain characters" in refusal("--room", name, status=2)


def test_names_with_one_checksum_do_not_share_a_room(drive, refusal, room):
    drive("tiny", "--room", "plumless" + room)
    assert "clashes" in refusal("--room", "buckeroo" + room)


def test_a_newcomer_without_fds_or_a_terminal_harms_no_one(drive):
    player = drive("tiny")
    for arguments, words in ((["--renderer=test"], "fd 3"), ([], "needs a terminal")):
        done = run(*arguments)
        assert done.returncode == 1 and words in done.stderr
    assert player.press() == (0, 0)


def scribble(path):
    with open(path, "r+b") as file:
        file.write(b"\xff" * os.path.getsize(path))


def next_version(path):
    with open(path, "r+b") as file:
        file.write(segment.MAGIC + (segment.VERSION + 1).to_bytes(4, sys.byteorder))


HARM = {
    "scribbled on": (scribble, "damaged"),
    "cut short": (lambda path: os.truncate(path, 10), "damaged"),
    "emptied": (lambda path: os.truncate(path, 0), "damaged"),
    "of another version": (next_version, "another version"),
}


@linux
@pytest.mark.parametrize("harm", HARM)
def test_a_dead_room_in_any_state_is_replaced(room, drive, harm):
    dead = drive("tiny")
    dead.process.kill(), dead.wait()
    HARM[harm][0](segment_path(room))
    assert drive("arena").cols == 62


@linux
@pytest.mark.parametrize("harm", HARM)
def test_a_live_room_is_never_replaced_and_its_players_mend_it(room, drive, refusal, harm):
    player = drive("tiny")
    HARM[harm][0](segment_path(room))
    assert HARM[harm][1] in refusal("tiny")
    assert player.press() == (0, 0)
    assert audit(room)[1] == player.last.board
    assert drive().cols == 11


@linux
def test_a_room_whose_files_were_deleted_plays_on_and_newcomers_are_told(room, drive, refusal):
    old = drive("tiny")
    for path in leftovers(room):
        os.unlink(path)
    assert "shared memory was deleted" in refusal("arena")
    assert not leftovers(room)
    assert old.press("hjkl")[0]
    old.process.kill(), old.wait()
    assert drive("arena").cols == 62


@linux
def test_a_room_that_has_lost_only_its_fifos_is_not_replaced(room, drive, refusal):
    drive("tiny")
    for path in leftovers(room):
        if path.startswith(segment_path(room) + "."):
            os.unlink(path)
    assert "shared memory was deleted" in refusal("--watch")


@linux
def test_a_live_room_without_its_semaphore_is_refused(room, drive, refusal):
    player = drive("tiny")
    os.unlink(segment_path(room).replace("goldchase", "sem.goldchase"))
    assert "damaged" in refusal()
    assert player.press("hjkl")[0]


@posix
@pytest.mark.parametrize("planted", ["public", "another user's", "a link", "a folder", "a FIFO"])
def test_a_strangers_object_under_our_name_is_left_alone(room, refusal, tmp_path, planted):
    path, target = segment_path(room), tmp_path / "precious"
    target.write_text("mine")
    if planted == "another user's" and os.geteuid():
        pytest.skip("only root can make another user's file")
    if make := {"a folder": os.mkdir, "a FIFO": os.mkfifo, "a link": None}.get(planted):
        make(path, 0o700)
    elif planted == "a link":
        os.symlink(target, path)
    else:
        os.close(os.open(path, os.O_CREAT, 0o600))
        os.chmod(path, 0o666) if planted == "public" else os.chown(path, 54321, -1)
    try:
        before = os.lstat(path)
        assert "--room" in refusal("tiny")
        assert (os.lstat(path), target.read_text()) == (before, "mine")
    finally:
        os.rmdir(path) if planted == "a folder" else os.unlink(path)


@linux
@pytest.mark.parametrize("used", ["0", "64k"])
def test_a_full_filesystem_gets_a_message_and_is_left_as_it_was(room, used):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=64k none /dev/shm"
    if subprocess.run([*private, mount], capture_output=True).returncode:
        pytest.skip("needs a mount namespace")
    script = f'{mount}; head -c {used} /dev/zero >/dev/shm/x; "$@" 3</dev/null 4>&1; ls /dev/shm'
    command = [*private, script, "sh", *GOLDCHASE, "--renderer=test"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "free space" in done.stderr and done.stderr.count("\n") == 1
    assert done.stdout == "x\n"


def test_list_shows_rooms_players_and_maps(room, drive):
    drive("tiny", "--name", "ann\x1b[2J", "--steal")
    dead = drive("--name", "bob")
    dead.process.kill(), dead.wait()
    listed = run("--list").stdout
    assert f"  {room}: 7x11, 2 gold, stealing\n    1 ann?[2J, 0 won\n" in listed
    assert "2 bob" not in listed.split(room)[1].split(":")[0]
    assert "caverns    18x78, 6 gold (default)" in listed


def test_watching_needs_a_game(refusal):
    assert "nobody is playing" in refusal("--watch")


def test_watching_ends_with_the_game(room, puppet):
    player, spectator = puppet("tiny"), puppet("--watch")
    player.kill()
    assert spectator.wait() == 0
    eventually(lambda: not leftovers(room))


OWN_MAP = """
class Own:
    def __init__(self, board, rows, cols, view):
        self.board, self.keys = board, iter([*"hll", -1, ord("h"), *"?{last}"])
    def drawMap(self): print(list(self.board))
    def postNotice(self, text): pass
    def getKey(self): return next(self.keys)
class Short(Own):
    def __init__(self, board, rows, cols): pass
class Raw(Own):
    def getKey(self): return b"Q"
"""


def test_a_map_of_the_users_own(room, map_file, tmp_path):
    (tmp_path / "own.py").write_text(OWN_MAP.format(last="Q"))
    done = run(map_file(0, "  "), "--renderer", "own:Own", cwd=tmp_path)
    assert done.stdout.splitlines()[-3:] == ["[0, 1]", "[1, 0]", "[0, 0]"]


@pytest.mark.parametrize(
    ("renderer", "words"),
    [
        ("own:Own", "own.py, line 7"),
        ("own:Other", "cannot load"),
        ("os:PathLike", "is no Map"),
        ("own:Short", "take board, rows, cols and view"),
        ("own:Raw", "getKey returned b'Q'"),
    ],
)
def test_a_faulty_map_gets_one_line(room, tmp_path, renderer, words):
    (tmp_path / "own.py").write_text(OWN_MAP.format(last=""))
    done = run("--renderer", renderer, cwd=tmp_path)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert words in done.stderr
