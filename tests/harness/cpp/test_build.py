"""Submissions as students hand them in. What builds with its own Makefile builds here."""

import itertools
import os
import re
import shutil
import subprocess
from pathlib import PurePosixPath as Link

import pytest

from harness import Settings
from harness.cpp import KIT, submission
from harness.cpp.toolchain import Toolchain
from harness.driver import cache
from harness.driver.direct import NoSandbox
from harness.driver.machine import MachineError
from harness.driver.rights import User
from harness.grading.batch import open_toolchain
from tests.harness.cpp.support import COURSE, MAP_CPP, MAP_H, first_notices, game, write

SAYS = game("view.postNotice(WORD)")  # builds only if WORD is defined somehow
HELLO = '#define WORD "hello"\n' + SAYS
CALLS = "const char* word();\n" + game("view.postNotice(word())")
WORD = 'const char* word() { return "hello"; }'
GIVEN = "Map.cpp Screen.cpp"


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def makefile(options, more=""):
    return f"game: game.cpp\n\tg++ game.cpp {GIVEN} {options} -o game\n{more}"


WITH_MAKEFILES = {
    "a quoted macro": {"game.cpp": SAYS, "Makefile": makefile("""-D WORD='"hello"'""")},
    "variables, patterns and a library": {
        "game.cpp": SAYS,
        "Makefile": "include flags.mk\nOBJECTS := $(patsubst %.cpp,%.o,$(wildcard [MS]*.cpp))\n"
        "all: clean game\ngame: game.o libmap.a\n\t$(CXX) $< -L. -lmap -o $@\n"
        "libmap.a: $(OBJECTS)\n\tar rcs $@ $^\nclean:\n\trm -f *.o game\n",
        "flags.mk": 'CPPFLAGS = -DWORD=\\"$(shell echo hello)\\"\n',
        "game.o": "stale",
    },
    "a generated header": {
        "game.cpp": '#include "word.h"\n' + SAYS,
        "Makefile": makefile("", "game: word.h\nword.h:\n\t./word.sh > $@\n"),
        "word.sh": "#!/bin/sh\necho '#define WORD \"hello\"'\n",
    },
    "a forced include": {
        "game.cpp": SAYS,
        "all.h": '#define WORD "hello"',
        "Makefile": makefile("-include all.h --std=c++11 -O2 -g -Wall"),
    },
    "the right one of two headers": {
        "game.cpp": "#include <word.h>\n" + SAYS,
        "a/word.h": '#define WORD "wrong"',
        "b/word.h": '#define WORD "hello"',
        "Makefile": makefile("-I b"),
    },
    "the right one of two helpers": {
        "game.cpp": CALLS,
        "word.cpp": WORD.replace("hello", "wrong"),
        "lib/word.cpp": WORD,
        "Makefile": makefile("lib/*.cpp"),
    },
    "a helper that only a constructor uses": {
        "game.cpp": 'const char* WORD = "wrong";\n' + SAYS,
        "setup.cpp": 'extern const char* WORD; bool done = (WORD = "hello");',
        "Makefile": makefile("setup.cpp"),
    },
    "a helper with a main for its own test": {
        "game.cpp": CALLS,
        "word.cpp": WORD + "\n#ifdef TEST\nint main() {}\n#endif",
        "Makefile": makefile("word.cpp"),
    },
    "a helper in the course's library": {
        "game.cpp": CALLS,
        "word.cpp": WORD,
        "Makefile": "game: Map.o Screen.o word.o\n\tar rcs libmap.a $^\n\tg++ game.cpp -L. -lmap\n",
    },
    "make in a subfolder, and options for each file": {
        "game.cpp": 'extern "C" ' + CALLS,
        "c/word.c": "const char* word(void) { int class = 0; return WORD + class; }",
        "c/Makefile": "CFLAGS = -std=c99 -DWORD='\"hello\"'\nword.o:\n",
        "Makefile": "game:\n\tcd c && make\n" + makefile("c/word.o").partition("\n")[2],
    },
    "a table with another suffix": {
        "game.cpp": '#include "word.def"\n' + SAYS,
        "word.def": '#define WORD "hello"',
        "GNUmakefile": makefile(""),
    },
    "a header named as the system's": {
        "game.cpp": '#include "util/string.h"\n' + SAYS,
        "util/string.h": '#define WORD "hello"',
        "Makefile": makefile(""),
    },
    "upper case": {"GAME.CPP": HELLO, "makefile": makefile("").replace("game.cpp", "GAME.CPP")},
    "the course's sources included whole": {
        "game.cpp": '#include "Screen.cpp"\n#include "Map.cpp"\n' + HELLO,
        "Makefile": "game:\n",
    },
    "an include and a macro of its own in Screen.h": {
        "Screen.h": '#include <sys/stat.h>\n#define WORD "hello"\n' + COURSE["Screen.h"],
        "game.cpp": SAYS + "int mode = S_IRUSR;",
        "Makefile": makefile(""),
    },
    "a method added to Map": {
        "Map.h": MAP_H.replace("private:", "void greet();"),
        "Map.cpp": MAP_CPP + 'void Map::greet() { postNotice(mapHeight ? "hello" : "wrong"); }',
        "game.cpp": game("view.greet()"),
        "Makefile": makefile(""),
    },
    "a thread that ends itself": {
        "game.cpp": "#include <pthread.h>\n"
        'const char* WORD; struct Last { ~Last() { WORD = "hello"; } };\n'
        "void* run(void*) { Last last; pthread_exit(0); }\n"
        "void join() { pthread_t t; pthread_create(&t, 0, run, 0); pthread_join(t, 0); }\n"
        + game("join(); view.postNotice(WORD)"),
        "Makefile": makefile(""),
    },
    "an operator new of its own": {
        "game.cpp": "#include <stdlib.h>\nconst char* WORD;\n"
        'void* operator new(size_t size) { WORD = "hello"; return malloc(size); }\n'
        + game("new int; view.postNotice(WORD)"),
        "Makefile": makefile(""),
    },
    "a function added to Map.cpp": {
        "Map.cpp": MAP_CPP + WORD,
        "game.cpp": CALLS,
        "Makefile": makefile(""),
    },
}

OTHERS = {
    "CMake": {
        "game.cpp": "#if __cplusplus > 201703 && LOUD\n" + HELLO + "#endif",
        "CMakeLists.txt": "set(CMAKE_CXX_STANDARD 20)\ntarget_compile_definitions(g PUBLIC LOUD)",
    },
    "a sanitizer, and a compiler that is not here": {
        "game.cpp": SAYS,
        "Makefile": makefile("-fsanitize=address -m32 -lnowhere -DWORD='\"hello\"'").replace(
            "g++", "/opt/bin/g++-4.8"
        ),
    },
    "a Makefile that forgets a file": {"game.cpp": CALLS, "a.cc": WORD, "Makefile": makefile("")},
    "a broken Makefile": {"game.cpp": HELLO, "Makefile": "game:\n    g++ game.cpp"},
    "code from before C++17": {"game.cpp": "void f() throw(int) {}\n" + HELLO},
    "a helper in C": {
        "game.cpp": 'extern "C" ' + CALLS,
        "word.c": 'const char* word(void) { int class = 0; return "hello"; }',
        "notes.cpp": "not even C++",
    },
    "a longer, broken copy": {"game.cpp": HELLO, "game (copy).cpp": HELLO + "broken here"},
    "a longer, broken twin": {"game.cpp": HELLO, "game2.cpp": HELLO + "broken here"},
    "a longer copy of a helper": {
        "game.cpp": CALLS,
        "a - Copy.cpp": WORD.replace("hello", "wrong"),
        "word.cpp": WORD,
    },
    "UTF-16": {
        "game.cpp": SAYS.replace("\n", "\r\n").encode("utf-16"),
        "Makefile": makefile("-DWORD='\"hello\"'").replace("\n", "\r\n").encode("utf-16"),
    },
    "Latin-1 and old line ends": {
        "game.cpp": f"// é\n{HELLO}".replace("\n", "\r").encode("latin-1")
    },
    "an awkward name": {"-my game.cc": HELLO},
    "a Map of another make": {
        "Map.h": '#define WORD "hello"\nclass Map { struct Cell { int x; }; int getKey(); };',
        "Map.cpp": "not the course's",
        "game.cpp": SAYS,
    },
    "a damaged Map.h": {"Map.h": MAP_H.replace("void drawMap", "?"), "game.cpp": HELLO},
}


@pytest.mark.parametrize("case", WITH_MAKEFILES)
def test_what_builds_with_its_own_makefile_builds_here(build, case):
    assert first_notices(build(COURSE | WITH_MAKEFILES[case])) == ["hello"]


@pytest.mark.parametrize("case", OTHERS)
def test_other_submissions_build_too(build, case):
    assert first_notices(build(COURSE | OTHERS[case])) == ["hello"]


def test_the_courses_files_may_be_pasted_into_the_game(build):
    pasted = re.sub('#include ".*', "", "".join(COURSE.values()) + HELLO)
    assert first_notices(build({"game.cpp": pasted})) == ["hello"]


def test_a_folder_may_be_a_link_within_the_submission(build):
    files = under(".real", COURSE | {"game.cpp": HELLO}) | {"src": Link(".real"), "loop": Link(".")}
    assert build(files).note == "built src/game.cpp; run as `game`"


@pytest.mark.parametrize("files", [{"src": Link("../other")}, {"a.cpp": Link("../other/a.cpp")}])
def test_a_link_that_leads_outside_is_named_and_not_read(build, tmp_path, files):
    write(tmp_path / "other", COURSE | {"a.cpp": HELLO})
    assert f"{next(iter(files))} is a link that leads out" in build(files).build_failure.hint


@pytest.mark.parametrize(
    ("files", "hint"),
    [({"p1.zip": "PK"}, "Unpack p1.zip"), ({"game.cpp.txt": HELLO}, "game.cpp.txt has one")],
)
def test_the_cause_of_a_missing_main_is_named(build, files, hint):
    assert build(files).build_failure.hint.startswith(hint)


def test_the_game_is_found_among_clutter_and_the_folder_is_left_as_it_was(build, tmp_path):
    files = under("p1/src", COURSE | {"game.cpp": HELLO, "libmap.a": "stale"}) | {
        "p1/src/old.cpp": "int main() { Map shm_open; }" + "int padding;" * 200,
        "p1/Makefile": "game: src/game.cpp\n\tg++ $^\n\trm -r src\n",
    }
    assert build(files).note.startswith("built p1/src/game.cpp;")
    folder = tmp_path / "hand in"
    found = {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}
    assert found == files


def test_a_build_sees_no_classmate_and_no_report_that_lies_beside_it(
    build, toolchain, tmp_path, monkeypatch
):
    names = ["bob.cpp", "cy/a.cpp", "grades.csv"]
    private = [tmp_path / "hand in" / name.partition("/")[0] for name in ["ada.cpp", *names]]
    monkeypatch.setattr(toolchain, "private", set(map(str, [tmp_path, *private])))
    looks = "".join(f'#if __has_include("{name}")\n#error\n#endif\n' for name in names)
    files = COURSE | dict.fromkeys(names, "") | {"ada.cpp": looks + HELLO}
    assert not build(files, "ada.cpp").build_failure


def test_a_broken_game_is_not_passed_over_for_a_scratch_file(build):
    files = COURSE | {"game.cpp": game().replace("ftruncate", "ftruncat"), "a.cpp": "int main() {}"}
    failure = build(files).build_failure
    assert failure.message == "The game does not compile."
    assert "\ngame.cpp:10:3: error: " in failure.output
    assert build(files, "a.cpp").note.startswith("built a.cpp")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"game.cpp": CALLS, "notes.cpp": "to do"}, "undefined reference to `word()'"),
        ({"game.cpp": CALLS, "word.cpp": WORD + " broken"}, "word.cpp:1:"),
    ],
)
def test_a_failure_to_link_shows_its_cause(build, files, words):
    assert words in build(COURSE | files).build_failure.output


def test_a_game_without_the_courses_files_gets_the_kits(build):
    leans_on_them = game("view.postNotice(std::string(G_SOCKPLR, 'x').c_str())")
    assert first_notices(build({"game.cpp": leans_on_them})) == ["x" * 128]


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang")
def test_a_makefile_that_names_clang_gets_it(build):
    files = {"game.cpp": "#ifdef __clang__\n" + HELLO + "#endif"}
    files["Makefile"] = makefile("").replace("g++", "clang++")
    assert first_notices(build(COURSE | files)) == ["hello"]


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang")
def test_cxx_chooses_the_compiler_for_the_kit_and_for_c_too(toolchain, tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    clang = Toolchain(tmp_path, toolchain.confinement)
    files = COURSE | OTHERS["a helper in C"]
    files["word.c"] = f"#ifdef __clang__\n{files['word.c']}\n#endif"
    for name, more in {
        "guessed": {},
        "made": {"Makefile": makefile("word.o", "game: word.o")},
    }.items():
        source = str(write(tmp_path / name, files | more))
        built = submission.prepare(source, clang, tmp_path / "out", Settings())
        assert first_notices(built) == ["hello"]


def test_the_cache_is_used_only_if_it_is_whole_and_from_the_same_sources(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    source, target, numbers = tmp_path / "a.cpp", tmp_path / "a.o", itertools.count(1)

    def provided(code="old", compiler="g++"):
        source.write_text(code)
        target.unlink(missing_ok=True)
        cache.provide(target, [source], compiler, lambda: target.write_text(f"#{next(numbers)}"))
        return target.read_text()

    assert provided() == provided() == "#1"
    (kept,) = (tmp_path / "goldchase").iterdir()
    kept.write_bytes(kept.read_bytes()[:-1])
    assert provided() == provided() == "#2"
    assert [provided("new"), provided(compiler="clang++"), provided()] == ["#3", "#4", "#2"]


def test_no_build_fails_where_not_even_the_kit_links(build, toolchain, monkeypatch):
    monkeypatch.setattr(toolchain, "compiler", [*toolchain.compiler, "-lnowhere"])
    with pytest.raises(MachineError, match="cannot link the kit"):
        build({"game.cpp": "int main() {}"})


def test_the_courses_headers_compile_where_there_is_no_curses(toolchain, tmp_path):
    write(tmp_path, COURSE | {"game.cpp": game("endwin()")})
    argv = [*toolchain.compiler, f"-I{KIT / 'no_curses'}", "-fsyntax-only", "game.cpp"]
    subprocess.run(argv, cwd=tmp_path, check=True)


def test_a_game_that_needs_more_of_curses_than_the_machine_has_gets_no_grade(
    build, toolchain, monkeypatch
):
    monkeypatch.setattr(toolchain, "has_curses", False)
    with pytest.raises(MachineError, match="libncurses-dev"):
        build({"game.cpp": "int main() { refresh(); }"})


def test_a_submission_is_built_as_the_user_who_is_kept_for_it(toolchain):
    if os.getuid() != 0:
        pytest.skip("only root can be another user")
    files = COURSE | WITH_MAKEFILES["a generated header"]
    with open_toolchain(Settings(), NoSandbox(User(54321, 54321)), []) as (theirs, scratch):
        if theirs.run(["ls", str(KIT)], theirs.folder).status:
            pytest.skip("other users cannot read the kit here")
        source = str(write(scratch / "hand in", files))
        built = submission.prepare(source, theirs, scratch / "out", Settings())
        assert not built.build_failure and os.stat(built.first[0]).st_uid == 54321
