"""Plain folders in which the students are not at the top."""

import pytest

from harness.course import download, submission
from harness.course.archives import Unreadable
from tests.course.support import GAME, tree, write, zipped


@pytest.fixture
def unpack(tmp_path):
    """What each student's scratch folder holds, or why they get no mark; and what is nobody's."""

    def unpack(files, roster=()):
        work = {}
        with download.opened(write(tmp_path / "class", files), roster) as found:
            for label, student in found.students.items():
                folder = write(tmp_path / label, {})
                try:
                    submission.unpack(student, folder)
                    work[label] = tree(folder)
                except Unreadable as error:
                    work[label] = str(error)
        return work, found.unplaced

    return unpack


@pytest.mark.parametrize(
    ("first", "second", "roster"),
    [
        ("sec1", "Section B", []),
        ("all/lab-01", "all/lab-02", []),
        ("monday", "friday", ["ADA", "bob"]),
    ],
)
def test_the_students_in_sections_are_kept_apart(unpack, first, second, roster):
    files = {
        f"{first}/ada/a.cpp": GAME,
        f"{first}/bob.zip": zipped({"b.cpp": GAME}),
        f"{second}/ada/c.cpp": GAME,
        f"{second}/notes.txt": b"",
    }
    work, unplaced = unpack(files, roster)
    assert list(work) == ["ada", "ada~2", "bob"]
    assert sorted(map(list, work.values())) == [["a.cpp"], ["b.cpp"], ["c.cpp"]]
    assert unplaced == [f"{second.removeprefix('all/')}/notes.txt"]


@pytest.mark.parametrize(
    "section",
    [
        {"smith/ada/a.cpp": GAME, "smith/bob/src/b.cpp": GAME, "smith/model.cpp": GAME},
        {"smith/ada.zip": zipped({"a.cpp": GAME}), "smith/bob.zip": zipped({"b.cpp": GAME})},
        {"smith/ada/a.cpp": GAME, "smith/bob/b.cpp": GAME.decode().encode("utf-16")},
        {"smith.zip": zipped({"smith/ada/a.cpp": GAME, "smith/bob/b.cpp": GAME})},
        {"smith/ada.cpp": GAME, "smith/bob.cpp": GAME},
        {"smith.zip": zipped({"ada_hw2.cpp": GAME, "bob_hw2.cpp": GAME})},
        {"smith/ada/a.cpp": GAME, "smith/bob/essay.pdf": b""},
        {"smith/hw2/ada.zip": zipped({"a.cpp": GAME}), "smith/hw2/bob/": b""},
    ],
)
def test_what_may_be_a_section_gets_no_mark(unpack, section):
    work, _ = unpack(section | {"cy/game.cpp": GAME})
    assert "may be different students': ada" in work["smith"]
    assert work["cy"] == {"game.cpp": GAME}


@pytest.mark.parametrize(
    ("section", "roster"),
    [("sec1", []), ("LabB", []), ("Monday 9am", []), ("smith", ["ada", "cy"]), ("smith", ["ada"])],
)
def test_a_section_of_one_is_found_beside_a_student(unpack, section, roster):
    work, _ = unpack({f"{section}/ada/a.cpp": GAME, "cy/game.cpp": GAME}, roster)
    assert work == {"ada": {"a.cpp": GAME}, "cy": {"game.cpp": GAME}}


@pytest.mark.parametrize(
    ("student", "names"),
    [
        ("Friday Okafor", "treasure/game.cpp"),
        ("labi", "treasure/game.cpp"),
        ("friday", "src/game.cpp"),
        ("ada", "treasure/game.cpp report/a.pdf"),
        ("ada", "treasure/game.cpp vendor/a.h util.cpp"),
        ("ada", "ada_hw2/game.cpp pictures/a.png"),
        ("ada", "game.cpp test.cpp game_old.cpp"),
        ("ada", "game.cpp test/a.cpp"),
    ],
)
def test_a_students_own_folders_are_no_section(unpack, student, names):
    files = {name: b"" if name == "util.cpp" else GAME for name in names.split()}
    download = {f"{student}/{name}": content for name, content in files.items()}
    work, _ = unpack(download | {"bob/game.cpp": GAME}, roster=["bob", "test"])
    assert work[student.replace(" ", "_")] == files


@pytest.mark.parametrize(
    ("folders", "roster"),
    [(["phase1", "phase2"], []), (["mine", "old", "tests"], []), (["1", "2"], ["ada", "1", "2"])],
)
def test_a_student_may_have_several_programs(unpack, folders, roster):
    games = {f"{folder}/game.cpp": GAME for folder in folders}
    files = {f"ada/{name}": GAME for name in games} | {"bob/game.cpp": GAME}
    assert unpack(files, roster)[0] == {"ada": games, "bob": {"game.cpp": GAME}}


def test_folders_named_like_sections_that_hold_only_games_are_students(unpack):
    work, unplaced = unpack({"lab1/game.cpp": GAME, "friday/game.cpp": GAME})
    assert (list(work), unplaced) == (["friday", "lab1"], [])


def test_loose_files_in_a_section_are_nobodys(unpack):
    files = dict.fromkeys(["sec1/ada.cpp", "sec1/bob.cpp", "sec2/cy/game.cpp"], GAME)
    assert unpack(files) == ({"cy": {"game.cpp": GAME}}, ["sec1/ada.cpp", "sec1/bob.cpp"])


def test_a_wrapped_class_in_which_only_one_has_code(unpack):
    work, _ = unpack({"hw2/ada/game.cpp": GAME, "hw2/bob/essay.pdf": b"", "hw2/cy/": b""})
    assert work == {
        "ada": {"game.cpp": GAME},
        "bob": "It holds no C++ source, only essay.pdf.",
        "cy": "It holds no files.",
    }
