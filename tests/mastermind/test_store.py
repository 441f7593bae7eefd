"""What is remembered, and what happens when the file is not as it should be."""

import json
import os
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from mastermind import store
from mastermind.game import Game, Kind
from mastermind.rules import Rules
from mastermind.screen.app import App
from mastermind.store import encoding, file
from mastermind.store.contents import Series
from tests.mastermind.command import ROOT, run
from tests.mastermind.sitting import CLASSIC, miss, page_text, press, row, store_file, win

SAMPLE = Path(__file__).with_name("samples") / "games-1.json"
SUPER = Kind(Rules(5, 8), 12)


def put(data):
    store_file().parent.mkdir(parents=True, exist_ok=True)
    store_file().write_bytes(data)


def results():
    return store.Store.of_user().contents.results.get(Series(CLASSIC, False), [])


def python(script, *arguments):
    """Starts a process in which `sit()` gives a sitting."""
    start = (
        "import os, sys\n"
        "from tests.mastermind.sitting import *\n"
        "sit = lambda: App(CLASSIC, Store(data_folder()))\n"
    )
    command = [sys.executable, "-c", start + script, *map(str, arguments)]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=ROOT)


def test_tests_never_see_the_users_folder(data_folder):
    assert store_file().is_relative_to(data_folder)


def test_a_game_comes_back_with_its_row_holds_crosses_and_hints(sit):
    app = sit()
    press(app, miss(app) + "toexzfb< ")
    before, pegs = app.mode.game, row(app)
    app = sit()
    assert (app.mode.game, row(app), app.board().crossed) == (before, pegs, {"E"})
    assert "Welcome back. This is guess 2 of 10." in app.mode.note and before.hinted == {2}
    app.mode.step()
    assert len(app.board().counts) == 2
    assert press(app, "q").quitting


def test_each_command_brings_back_its_own_game(sit):
    sit("t")
    assert not sit("", CLASSIC._replace(hard=True)).mode.game.hinted
    assert sit("t", SUPER).board().kind == SUPER
    assert sit("m2t").board().kind.rules == Rules(3)
    assert press(sit("uu"), "m1").mode.game.hinted
    assert sit("", SUPER).mode.game.hinted


def test_a_game_chosen_while_solving_is_kept_like_any_other(sit):
    sit("mat", Kind(source="player"))
    assert sit().mode.game.hinted


def test_a_friends_code_is_kept_before_the_first_guess(sit):
    sit("mfdead\nde")
    assert "You won in 1" in sit("ad\n").mode.note


def test_a_row_with_every_colour_and_a_gap_comes_back(sit):
    kind = Kind(Rules(3, 2))
    sit("txab", kind)
    assert row(sit("", kind)) == "AB."


def test_a_friends_game_comes_back_only_to_its_own_command(sit):
    sit("m1mfdead\n", SUPER)
    assert sit().board().kind == CLASSIC


def test_a_game_that_another_window_leaves_can_be_chosen_here(sit):
    app = sit()
    other = App(SUPER, store.Store.of_user())
    press(other, "toaobocodoeofogoh").close()
    assert press(app, "m3").board().crossed == set("ABCDEFGH")


def test_a_save_reaches_the_disk_before_it_replaces_the_last(sit, monkeypatch):
    synced = []

    def fsync(fd):
        synced.append((os.fstat(fd).st_size, store_file().exists()))

    monkeypatch.setattr(os, "fsync", fsync)
    sit("uu")
    assert synced == [(store_file().stat().st_size, False)]


def test_a_finished_game_counts_once_and_does_not_come_back(sit):
    press(win(sit(), 2), "kkm2")
    assert not sit().board().turns
    assert results() == [2]


def test_the_count_stays_hidden(sit):
    sit("k")
    assert sit().board().counts is None


def test_looking_and_playing_by_lines_store_nothing(sit, data_folder):
    sit("ab?xsxmx").close()
    assert run("--stats") == (0, "No game has been finished yet.\n", "")
    assert run("1 1", "A")[0] == 0
    assert not data_folder.exists()


def test_statistics(sit):
    app = sit()
    for guesses in (2, 3, 3, 0, 1, 3):
        press(win(app, guesses) if guesses else press(app, "uu"), "y")
    press(win(press(app, "t")), "m3uu")
    status, out, _ = run("--stats")
    assert status == 0
    assert out.replace("█", "#").splitlines() == [
        "4 pegs, A to F, 10 guesses",
        "Won 5 of 6 (83%). Average 2.40 guesses. Streak 2, best 3.",
        f"   1 {'#' * 13} 1",
        f"   2 {'#' * 13} 1",
        f"   3 {'#' * 40} 3",
        f"lost {'#' * 13} 1",
        "",
        "4 pegs, A to F, 10 guesses, with hints",
        "Won 1 of 1 (100%). Average 1.00 guesses. Streak 1, best 1.",
        f"   1 {'#' * 40} 1",
        "",
        "5 pegs, A to H, 12 guesses",
        "Won 0 of 1 (0%). Streak 0, best 0.",
        f"lost {'#' * 40} 1",
    ]
    assert page_text(press(app, "s")).startswith("5 pegs")


def test_the_sample_of_version_1_opens_whole(sit, today):
    put(SAMPLE.read_bytes())
    today("2027-01-02")
    app = sit()
    assert ([turn.guess for turn in app.board().turns], row(app)) == (["AABB", "CCDD"], "fA..")
    assert (app.board().crossed, app.board().counts, app.mode.game.hinted) == ({"B"}, None, {2})
    assert "You won in 3 guesses and 1 hint" in press(app, "ce\n").mode.note
    assert "You won in 1 guess" in press(app, "m3mfhhgga\n").mode.note
    text = page_text(press(app, "s"))
    assert "Daily game\nWon 2 of 2 (100%). Average 3.00 guesses. Streak 2, best 2." in text
    assert "10 guesses, hard\nWon 3 of 4 (75%). Average 4.67 guesses. Streak 1, best 2." in text
    assert sit("", Kind(source="daily")).finished_daily.day == date(2027, 1, 2)


def test_the_format_has_every_field_of_a_game():
    """A new field needs a new version of the format. Without one it would be dropped unnoticed."""
    game = json.loads(SAMPLE.read_bytes())["last_daily"]
    assert {*game["kind"], "rules"} == {*Kind._fields, *Rules._fields}
    assert {*game, "turns"} == {*Game._fields, "guesses"}


def test_what_is_read_is_written_again():
    data = SAMPLE.read_bytes()
    assert json.loads(encoding.encode(encoding.decode(data))) == json.loads(data)


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_has_saved_reads_the_same(codec):
    data = SAMPLE.read_text("ascii").replace("\n", "\r\n").encode(codec)
    assert json.loads(encoding.encode(encoding.decode(data))) == json.loads(SAMPLE.read_bytes())


def variations(value):
    """`value` with one part of it missing, or of another type."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for changed in variations(value[key]):
                copy = value.copy()
                copy[key] = changed
                yield copy
            if isinstance(key, str) and key.isidentifier():
                yield {other: value[other] for other in value if other != key}
    yield from (other for other in (7.5, "?", [[]], True, 3) if type(other) is not type(value))


def test_a_wrong_type_or_a_missing_field_anywhere_is_damage():
    for document in variations(json.loads(SAMPLE.read_bytes())):
        with pytest.raises(encoding.Damaged):
            encoding.decode(json.dumps(document).encode())


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ('"version": 1', '"version": 0'),
        ('"code": "FACE"', '"code": "FACZ"'),
        ('"CCDD"', '"CCD"'),
        ('"CCDD"', '"FACE"'),
        ('"AABB"', '"FACE"'),
        ('"row": "FA.."', '"row": "FA."'),
        ('"held": "F..."', '"held": "J..."'),
        ('"crossed": "B"', '"crossed": "J"'),
        ('"number": 5000001', '"number": 0'),
        ('"number": 5000001', '"number": 5000002'),
        ('"limit": 12', '"limit": 0'),
        ('"limit": 12', '"limit": -1'),
        ('"ABCD",\n   "EDFB"', '"ABCD"'),
        ('"source": "friend"', '"source": "player"'),
        ('"source": "friend"', '"source": "daily"'),
        ('"result": 4', '"result": 11'),
        ('"result": 4', '"result": -1'),
        ('"day": "2027-01-02"', '"day": "2027-01-03"'),
        ('"2027-01-01"', '"2027-13-01"'),
        ('"hard": true', '"hard": false'),
        ('"hard": true,\n    "source": "random"', '"hard": true, "source": "daily"'),
    ],
)
def test_a_value_that_no_game_could_have_is_damage(good, bad):
    with pytest.raises(encoding.Damaged):
        encoding.decode(SAMPLE.read_text("ascii").replace(good, bad).encode())


def test_a_damaged_file_is_kept_and_its_backup_takes_over(sit):
    damage = [b"", SAMPLE.read_bytes()[:300], b"\xff\0" * 9, b"[" * 100_000]
    for games, data in enumerate(damage, 1):
        put(data)
        app = sit()
        assert ("games.json is damaged" if games == 1 else "restored") in app.mode.note
        assert store_file().read_bytes() == data
        assert f"games.json.damaged-{games}" in win(app).mode.note
        assert results() == [1] * games
    kept = sorted(store_file().parent.glob("games.json.damaged-*"))
    assert [path.read_bytes() for path in kept] == damage


def test_one_slip_in_an_editor_loses_neither_the_statistics_nor_the_game(sit):
    app = press(win(sit(), 2), "y")
    press(app, miss(app)).close()
    put(store_file().read_bytes().replace(b"true", b"True", 1))
    status, out, err = run("--stats")
    assert status == 0 and "Won 1 of 1" in out and "restored" in err
    assert "Welcome back" in sit().mode.note


def test_damage_in_mid_game_loses_nothing_even_without_a_backup(sit):
    app = press(win(sit(), 2), "y")
    put(b"?")
    Path(f"{store_file()}.backup").write_bytes(b"?")
    win(app)
    assert results() == [2, 1]


def test_damage_loses_nothing_that_another_window_had_saved(sit):
    other = App(CLASSIC, store.Store.of_user())
    win(sit(), 2)
    put(b"")
    win(other).close()
    assert results() == [2, 1]


def test_damage_that_another_window_has_mended_is_no_longer_reported(sit):
    put(b"")
    other = store.Store.of_user()
    win(sit())
    other.refresh()
    other.close()
    assert not other.problem


def test_a_damaged_file_is_copied_once_however_often_saving_fails(sit):
    put(b"?")
    Path(f"{store_file()}.new").mkdir()
    win(sit(), 3)
    assert len(list(store_file().parent.glob("games.json.damaged-*"))) == 1


def test_deleting_the_file_starts_afresh(sit):
    win(sit(), 2)
    store_file().unlink()
    win(sit())
    assert results() == [1]


@pytest.mark.skipif(sys.platform == "win32", reason="a folder that is in use stays put there")
@pytest.mark.parametrize("remove", [shutil.rmtree, lambda path: os.rename(path, f"{path}.old")])
def test_a_game_is_saved_and_stays_in_its_window_after_its_folder_has_gone(sit, remove):
    app = sit("t")
    remove(store_file().parent)
    assert "saved" not in press(app, "oa").mode.note
    with python("print(sit().mode.note)") as other:
        assert "unfinished game is open in another window" in other.stdout.read()


def test_a_newer_file_is_left_alone(sit):
    put(newer := b'{"version": 2, "games": "of another shape"}')
    app = sit()
    assert "from a newer Mastermind" in app.mode.note
    assert win(app).board().tally == "You won 1 of 1, average 1.0"
    app.close()
    status, out, err = run("--stats")
    assert (status, out) == (1, "") and "newer" in err
    assert store_file().read_bytes() == newer


def test_an_unwritable_folder_lets_you_play_and_catches_up_once_mended(sit, data_folder):
    data_folder.write_text("A file is in the way of the folder.")
    app = press(win(sit(), 2), "y")
    assert "not being saved" in page_text(press(app, "s"))
    assert "not saved. Press q again" in press(app, "x" + miss(app) + "q").mode.note
    data_folder.unlink()
    assert len(sit().board().turns) == 1
    assert results() == [2]


def test_a_user_without_a_home_can_play(sit, monkeypatch):
    def homeless(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr("platformdirs.user_data_dir", homeless)
    app = sit()
    assert "no home folder" in app.mode.note
    assert "no home folder" in press(app, "md").mode.note
    assert "You won in 1" in win(app).mode.note


def test_a_file_that_cannot_be_replaced_still_reads_and_stays_whole(sit):
    win(sit(), 2)
    Path(f"{store_file()}.new").mkdir()
    app = win(sit())
    assert "games.json.new: " in app.mode.note and "won 2 of 2" in app.board().tally
    assert "Won 2 of 2" in page_text(press(app, "s"))
    assert results() == [2]


@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges there")
def test_a_link_stays_a_link(sit, tmp_path):
    put(b"")
    store_file().unlink()
    store_file().symlink_to(tmp_path / "synced.json")
    win(sit())
    put(b"damage")
    win(sit())
    assert store_file().is_symlink() and results() == [1, 1]


def test_games_in_several_processes_at_once_all_count():
    script = """
app = sit()
print(flush=True)
input()
for _ in range(25):
    press(win(app, int(sys.argv[1])), "y")
press(app, miss(app))
print(app.mode.game.code, flush=True)
input()
app.close()
"""
    players = [python(script, guesses) for guesses in (1, 2, 3)]
    for player in players:
        player.stdout.readline()
    for player in players:
        print(file=player.stdin, flush=True)
    codes = [player.stdout.readline().strip() for player in players]
    for player in players:
        player.communicate("\n")
    assert sorted(results()) == [1] * 25 + [2] * 25 + [3] * 25
    unfinished = store.Store.of_user().contents.unfinished.values()
    assert sorted(saved.game.code for saved in unfinished) == sorted(codes)


def test_a_game_is_in_one_window_at_a_time(sit):
    script = """
app = press(sit(), "t")
for keys in ("", "md", "m2"):
    press(app, keys)
    print(flush=True)
    input()
"""
    with python(script) as other:
        other.stdout.readline()
        assert not sit().mode.game.hinted
        print(file=other.stdin, flush=True)
        other.stdout.readline()
        app = sit("md")
        assert "open in another window" in app.mode.note and app.mode.game.hinted
        assert "open in another window" in sit("", Kind(source="daily")).mode.note
        print(file=other.stdin, flush=True)
        other.stdout.readline()
        assert sit("md").mode.game.day
        other.communicate("\n")


def test_a_game_that_another_window_has_finished_is_not_taken_up(sit):
    sit("t").close()
    stale = store.Store.of_user()
    win(sit())
    assert stale.contents.unfinished and stale.resume(lambda saved: True) is None
    stale.close()


def test_a_stopped_process_holds_up_nobody_for_long(sit, monkeypatch):
    monkeypatch.setattr(file, "_PATIENCE", 0.05)
    script = (
        "from mastermind.store.file import File\nwith File(data_folder()).locked(): input('\\n')"
    )
    with python(script) as holder:
        holder.stdout.readline()
        app = win(sit())
        assert "Another Mastermind is holding the file" in app.mode.note
        holder.communicate("\n")
    win(press(app, "y"), 2)
    assert results() == [1, 2]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks a process for each line")
def test_a_kill_at_any_line_of_a_save_leaves_the_game_or_its_result(sit):
    """Each child is killed one line later than the last, until one lives to save its result."""
    app = press(win(sit(), 2), "y")
    press(app, miss(app)).close()
    script = """
import itertools, signal
from mastermind.store import encoding

def trace(frame, event, _):
    global lines
    if frame.f_code.co_filename.endswith(("file.py", "locks.py")):
        lines -= 1
        if lines < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

before = store_file().read_bytes()
for lines in itertools.count():
    store_file().write_bytes(before)
    if os.fork() == 0:
        app = sit()
        sys.settrace(trace)
        press(app, "uu")
        os._exit(0)
    killed = os.WIFSIGNALED(os.wait()[1])
    contents = encoding.decode(store_file().read_bytes())
    print(len(contents.unfinished), *contents.results.values(), flush=True)
    if not killed:
        break
"""
    with python("import mastermind.solver\n" + script) as killer:
        outcomes = killer.stdout.read().splitlines()
    assert len(outcomes) > 30
    assert list(dict.fromkeys(outcomes)) == ["1 [2]", "0 [2, 0]"]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a limit on the size of files")
@pytest.mark.parametrize("action", ["SIG_DFL", "SIG_IGN"], ids=["killed", "disk full"])
def test_a_write_that_stops_half_way_loses_nothing(sit, action):
    win(sit(), 2)
    script = f"""
import resource, signal
app = sit()
signal.signal(signal.SIGXFSZ, signal.{action})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))
print(press(app, "uu").mode.note)
"""
    with python(script) as writer:
        assert ("not being saved" in writer.stdout.read()) == (action == "SIG_IGN")
    assert Path(f"{store_file()}.new").stat().st_size == 50
    win(sit(), 3)
    assert results() == [2, 3]
