"""Telling a class from one student's project."""

import pytest

from harness import cli
from harness.grading.folders import games_within, owner
from harness.spec.failure import Refusal

GAME = "int main() { Map map; shm_open(); }"


def folder_of(top, names):
    """Each file is a game, but for one marked ~, which only draws. The Makefile builds game.cpp."""
    for name in names.split():
        path = top / name.strip("~")
        path.parent.mkdir(parents=True, exist_ok=True)
        code = "int main() { Map map; }" if "~" in name else GAME
        path.write_text("game: game.cpp" if path.name == "Makefile" else code)
    return top


@pytest.mark.parametrize(
    "names",
    [
        "ada/a.cpp bob/src/b.cpp",
        "export/ada/a.cpp export/bob/b.cpp",
        "assignment/ada/a.cpp assignment/chase/b.cpp",
        "goldberg/a.cpp baker/a.cpp",
        "stage1/a.cpp stage2/a.cpp",
        "Makefile ~game.cpp ada/a.cpp bob/a.cpp",
        "Makefile game.cpp a/a.cpp b/a.cpp c/a.cpp d/a.cpp e/a.cpp",
        "ada.cpp bob.cpp",
        "export/ada.cpp export/baker.cpp",
        "ada_game.cpp BobGoldChase.cc ~cy.cpp",
        "ada.cpp ~bob.cpp ~cy.cpp",
        "student1_hw2.cpp student2_hw2.cpp",
        "game_1001.cpp game_1002.cpp",
        "Makefile ~game.cpp ada.cpp bob.cpp",
        "Makefile game.cpp ada.cpp bob.cpp cy.cpp di.cpp ~ed.cpp",
    ],
)
def test_several_games_are_found(tmp_path, names):
    one, other, *_ = games_within(folder_of(tmp_path, names))
    assert one != other and one.parent == other.parent and one.exists() and other.exists()


@pytest.mark.parametrize(
    "names",
    [
        "game.cpp demo.cpp daemon.cpp test.cpp",
        "game.cpp old.cpp old2.cpp copy.cpp game(1).cpp",
        "main.cpp test_prg.cpp test_prg_backup_1.cpp newTestmap.cpp",
        "ada_v1.cpp ada_v2.cpp ada_final.cpp ada(1).cpp",
        "treasure.cpp ~scribble.cpp",
        "game.cpp ~scribble.cpp ~doodle.cpp ~sketch.cpp",
        "Makefile game.cpp attempt.cpp working.cpp",
        "Makefile game.cpp signals/a.cpp sockets/a.cpp",
        "Makefile player/game.cpp observer/a.cpp",
        "Makefile treasure/game.cpp treasure/attempt.cpp treasure/working.cpp",
        "src/a.cpp old1/a.cpp old2/a.cpp",
        "game.cpp stage1/a.cpp stage2/a.cpp",
        "project/a.cpp backup/a.cpp",
        "src/a.cpp tests/a.cpp",
        "client/a.cpp server/a.cpp",
        "ada/a.cpp notes/a.txt",
        "ada/a.cpp bob/a.txt",
        "ada/a.cpp .trash1/a.cpp",
    ],
)
def test_one_students_project_is_one_game(tmp_path, names):
    assert games_within(folder_of(tmp_path, names)) == []


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("AdaLovelace_CSCI611_hw2", "ada lovelace"),
        ("GoldChase-Game-master", ""),
        ("gold_chase", ""),
        ("cmake-build-debug", ""),
        ("project v1.2", ""),
        ("Copy of ada", ""),
        ("s1234567", "s 1234567"),
        ("山田_game", "山田"),
    ],
)
def test_what_in_a_name_could_be_a_students(name, words):
    assert owner(name) == tuple(words.split())


def test_the_command_refuses_a_class_and_names_a_crowded_folder_in_a_batch(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(folder_of(tmp_path, "flat/ada.cpp flat/bob.cpp cy/game.cpp"))
    with pytest.raises(Refusal, match=r"such as ada.cpp and bob.cpp.* --source flat/\*.cpp"):
        cli.run(["--source", "flat"])
    with pytest.raises(Refusal, match="--csv"):  # This ends the run before anything is built.
        cli.run(["--source", "flat", "cy", "--csv", "cy/game.cpp"])
    assert "flat holds several games" in capsys.readouterr().err
