import pytest

from harness.grading.folders import games_within


@pytest.mark.parametrize(
    ("mains", "is_a_class"),
    [
        ("ada/a.cpp bob/src/b.cpp", True),
        ("export/ada/a.cpp export/bob/b.cpp", True),
        ("starter.cpp a/a.cpp b/a.cpp c/a.cpp d/a.cpp e/a.cpp", True),
        ("goldberg/a.cpp arnold/a.cpp", True),
        ("ada.cpp bob.cpp cy.cpp di.cpp ed.cpp", True),
        ("game.cpp demo.cpp daemon.cpp test.cpp", False),
        ("game.cpp old.cpp old2.cpp copy.cpp game(1).cpp", False),
        ("game.cpp stage1/a.cpp stage2/a.cpp", False),
        ("project/a.cpp backup/a.cpp", False),
        ("src/a.cpp tests/a.cpp", False),
        ("client/a.cpp server/a.cpp", False),
        ("ada/a.cpp notes/a.txt", False),
    ],
)
def test_a_class_is_told_from_one_students_folders(tmp_path, mains, is_a_class):
    for name in mains.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("int main() {}")
    assert bool(games_within(tmp_path)) == is_a_class
