"""What a submission's text gives away."""

from pathlib import PurePosixPath

import pytest

from harness.cpp.sources import Sources
from harness.cpp.startup import Startup

MAIN = PurePosixPath("main.cpp")
GAME = "int main() { Map view; shm_open(); }"


def sources(files):
    return Sources({PurePosixPath(name): text.encode() for name, text in files.items()})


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
    ("code", "reads"),
    [
        ("int main(int argc, char** argv, char** envp) { open(argv[1]); }", True),
        ("int main(int count, char* words[]) { return count > 1; }", True),
        ("int main(int argc, const char* argv[]) { const int a; char b; }", False),
        ("int main(void) {}", False),
    ],
)
def test_whether_main_reads_its_arguments(code, reads):
    assert Startup(sources({"main.cpp": code}), MAIN).reads_arguments() is reads


def test_map_names_are_found_in_headers_and_stay_within_the_scratch_folder():
    names = '"./cave.txt" "../up.map" "../../out.txt" "/etc/out.txt" "a/../../../out.txt"'
    files = {"main.cpp": '#include "names.h"\n' + GAME, "names.h": names}
    assert Startup(sources(files), MAIN).map_names() == {"cave.txt", "up.map", "out.txt"}
