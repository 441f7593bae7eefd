"""Finding the arguments and the files that a game needs to start."""

from pathlib import PurePosixPath

import pytest

from harness.cpp.startup import Arguments, Startup
from tests.harness.cpp.support import COURSE, first_notices, game, sources

MAIN = PurePosixPath("main.cpp")
A_MAP = "3\n*****\n*   *\n** **\n"


@pytest.mark.parametrize(
    ("code", "usage"),
    [
        (game(map_="argv[1]"), "`game {map}`, then `game`"),
        (game(), "`game`"),
        (game(map_='"../maps/cave.txt"'), "`game`"),
        (game(map_='"/home/ada/611/My Map.txt"'), "`game`"),
        (game(seat="argc > 1 ? atoi(argv[1]) - 1 : -1"), "`game {player}`"),
        (game(map_="argv[2]", seat="argc > 2 ? atoi(argv[1]) - 1 : -1"), "`game {player} {map}`"),
        (game(map_='getopt(argc, argv, "vm:") > 0 ? optarg : ""'), "`game -m {map}`, then `game`"),
        (game(seat='argc > 1 && !strcmp(argv[1], "host") ? 0 : 1'), "`game host`, then `game`"),
        (game(map_="strndup(argv[1], 12)"), "`game mymap.txt`, then `game`"),
    ],
    ids=range(9),
)
def test_how_a_game_takes_its_map_is_found_out(build, code, usage):
    built = build(COURSE | {"game.cpp": code})
    assert built.note == f"built game.cpp; run as {usage}"
    assert first_notices(built) == []


ASKS_NUMBER = '({ int n = 0; printf("Player? "); scanf("%d", &n); n - 1; })'
ASKS_FILE = '({ static char name[99]; scanf("%s", name); name; })'


@pytest.mark.parametrize(
    ("code", "note"),
    [
        (game(map_=ASKS_FILE), "answers `mymap.txt` and `{player}` on standard input"),
        (game(seat=ASKS_NUMBER, map_=ASKS_FILE), "answers `{player}` and `mymap.txt` on"),
        (game(seat="getchar() == '!' ? 0 : 9"), "a question on standard input that the harness"),
    ],
    ids=range(3),
)
def test_questions_on_standard_input_are_answered_or_named(build, code, note):
    assert note in build(COURSE | {"game.cpp": code}).note


def test_a_game_that_needs_no_answer_is_given_none(build):
    built = build(COURSE | {"game.cpp": game("getchar(), at = getpid() * 69069")})
    assert built.note == "built game.cpp; run as `game`" and not built.typed
    assert built.deals_by_pid


@pytest.mark.parametrize(
    ("code", "by_pid"),
    [
        ("srand(time(0) ^ getpid()); pids[0] = getpid(); rand();", False),
        ("std::mt19937 engine(time(0));", False),
        ("state = getpid();", True),
        ("std::mt19937 engine(getpid()); rand();", True),
        ("state = getpid() * 69069; rand();", True),
        ("Seed = (unsigned) getpid(); rand();", True),
    ],
)
def test_whether_a_deal_may_follow_the_pid(code, by_pid):
    startup = Startup(sources({"main.cpp": f"int main() {{ {code} }}"}), MAIN)
    assert startup.may_deal_by_pid() == by_pid


def test_a_game_with_sockets_is_first_tried_without_an_address():
    code = "int main(int argc, char** argv) { getaddrinfo(argv[1]); }"
    assert Startup(sources({"main.cpp": code}), MAIN).arguments()[0] == Arguments("", "")


def test_a_file_that_the_game_reads_is_put_in_its_folder(build):
    reads = 'char text[9]; view.postNotice(fgets(text, 9, fopen("docs/help.txt", "r")))'
    built = build(COURSE | {"game.cpp": game(reads), "docs/help.txt": "hjkl"})
    assert first_notices(built) == ["hjkl"]


def test_a_fifo_that_the_student_made_by_hand_can_be_written_to(build):
    writes = 'if (write(open("/tmp/my_pipe", O_WRONLY), "x", 1) != 1) return 1'
    assert first_notices(build(COURSE | {"game.cpp": game(writes)})) == []


def test_a_daemon_that_is_a_program_of_its_own_is_built_and_may_signal_the_game(build):
    starts = """sigset_t set; sigemptyset(&set); sigaddset(&set, SIGUSR1);
      sigprocmask(SIG_BLOCK, &set, 0);
      if (!fork()) execl("./server", "server", NULL), _exit(1);
      int number; sigwait(&set, &number); view.postNotice("ready")"""
    server = "#include <signal.h>\n#include <unistd.h>\nint main() { kill(getppid(), SIGUSR1); }"
    files = {
        "game.cpp": "#include <signal.h>\n" + game(starts),
        "server.cpp": server,
        "Makefile": "all: server game\n",
    }
    assert first_notices(build(COURSE | files)) == ["ready"]


@pytest.mark.parametrize(
    ("code", "reads"),
    [
        ("int main(int argc, char** argv, char** envp) { open(argv[1]); }", True),
        ("int main(int count, char* words[]) { return count > 1; }", True),
        ("int main(int argc, const char* argv[]) { const int a; char b; }", False),
        ("int main(void) { void* p; }", False),
    ],
)
def test_whether_main_reads_its_arguments(code, reads):
    assert Startup(sources({"main.cpp": code}), MAIN).reads_arguments() is reads


def test_maps_are_told_from_other_files_and_no_name_leaves_the_rooms_folder():
    names = '"./cave.txt" "../../up.map" "/etc/out.txt" "level" "help.txt" "lock.txt" "a.txt/.."'
    files = {"main.cpp": '#include "names.h"\nint main() {}', "names.h": names}
    startup = Startup(sources(files | {"maps/level": A_MAP, "help.txt": "Keys"}), MAIN)
    assert startup.map_names() == {"cave.txt", "up.map", "out.txt", "level"}
    assert startup.data_files() == {"help.txt": b"Keys"}
    assert startup.own_map() == A_MAP.encode()
