"""What a submission's text gives away."""

import os
from pathlib import PurePosixPath

import pytest

from harness.cpp.sources import MOST_BYTES, Sources
from harness.spec.failure import Failure
from tests.harness.cpp.support import sources, write

MAIN = PurePosixPath("main.cpp")
GAME = "int main() { Map view; shm_open(); }"


def test_a_folder_that_cannot_be_listed_is_not_taken_for_empty(tmp_path):
    with pytest.raises(OSError):
        Sources.read(tmp_path / "gone")


def test_a_main_in_a_comment_is_no_main():
    files = {"a.cpp": "/* int main() */ // main(", "main.cpp": 'auto s = "//"; int main() {}'}
    assert sources(files).mains() == [MAIN]


def test_a_main_that_only_calls_the_game_beats_a_demo_of_map():
    files = {
        "Makefile": "demo: demo.cpp",
        "demo.cpp": '#include "Map.h"\nint main() { Map view; view.getKey(); }',
        "main.cpp": '#include "game.h"\nint main() { play(); }',
        "game.h": '#include "ipc.h"',
        "game.cpp": "void play() { Map view; }",
        "ipc.cpp": "void attach() { shm_open(); }",
    }
    assert sources(files).mains()[0] == MAIN


def test_a_longer_copy_in_a_subfolder_is_passed_over():
    assert sources({"backup/main.cpp": GAME + "int more;", "main.cpp": GAME}).mains()[0] == MAIN


@pytest.mark.parametrize(
    "name", ["main (1).cpp", "main_old.cpp", "Copy of main.cpp", "a.bak.cpp", "oldgame.cpp"]
)
def test_a_longer_file_that_is_named_as_a_copy_is_passed_over(name):
    assert sources({name: GAME + "int more;", "main.cpp": GAME}).mains()[0] == MAIN


@pytest.mark.parametrize("name", ["gold", "baker", "oldham", "templeton"])
def test_a_word_that_only_holds_old_or_the_like_marks_no_copy(name):
    assert sources({f"{name}.cpp": GAME + "int more;", "main.cpp": GAME}).mains()[0].stem == name


def test_a_quote_in_a_character_does_not_hide_a_comment():
    assert sources({"a.cpp": """char c = '"'; /* "\nint main() {} */"""}).mains() == []


def test_a_raw_string_starts_no_comment():
    assert sources({"main.cpp": 'auto art = R"x(\n/**)"\n)x"; int main() {}'}).mains() == [MAIN]


def test_a_fifo_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.cpp")
    assert Sources.read(tmp_path).files == {}


def test_too_much_source_is_refused_but_a_large_file_of_another_kind_is_only_left_out(tmp_path):
    write(tmp_path, {"main.cpp": GAME, "core": bytes(MOST_BYTES + 1)})
    assert list(Sources.read(tmp_path).files) == [MAIN]
    (tmp_path / "core").rename(tmp_path / "table.h")
    with pytest.raises(Failure, match="8 MB of source"):
        Sources.read(tmp_path)
