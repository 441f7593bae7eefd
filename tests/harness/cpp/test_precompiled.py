"""Precompiled headers save time, and change nothing about what builds."""

from pathlib import PurePosixPath

import pytest

from harness.cpp import precompiled
from harness.cpp.precompiled import ELIGIBLE, Store, leading_headers
from harness.driver.machine import Shortage
from tests.harness.cpp.support import COURSE, MAP_H, sources

LATER = "#include <vector>\n"


@pytest.mark.parametrize(
    ("start", "files", "sure_of_vector"),
    [
        ("// a comment\n#include <unistd.h>\nusing namespace std;\n", {}, True),
        ('#include "Map.h"\n#include "Screen.h"\n', COURSE, True),
        ('#include "a.h"\n', {"a.h": "#pragma once\n#include <string>"}, True),
        ("int first;\n", {}, False),
        ("#define vector list\n", {}, False),
        ("#ifdef NEVER\n", {}, False),
        ("/*\n", {}, False),
        ('#include "a.h"\n', {"a.h": "std::vector<int> forgot;"}, False),
        ('#include "a.h"\n', {"b/a.h": "", "c/a.h": "#define vector"}, False),
        ('#include "Map.h"\n', COURSE | {"Map.h": MAP_H.replace("int m", "std::vector m")}, False),
        ('#include "Map.h"\n', COURSE | {"Map.h": MAP_H + "std::vector<int> forgot;"}, False),
        ('#include "made_by_make.h"\n', {}, False),
        ("", {"vector": "of the student's own"}, False),
        ("", {"string.h": "which <cstring> might find"}, False),
    ],
)
def test_a_header_counts_only_if_nothing_of_the_students_comes_first(start, files, sure_of_vector):
    found = leading_headers(sources(files | {"a.cpp": start + LATER}), PurePosixPath("a.cpp"))
    assert ("vector" in found) is sure_of_vector


def test_a_set_is_made_once_it_pays_and_is_given_only_to_files_that_include_all_of_it(tmp_path):
    made = []
    store = Store(tmp_path, lambda argv, folder: made.append(folder.name))

    def ask(names, command="g++"):
        header = store.header_for(frozenset(names.split()), [command])
        return header and header.parent.name

    assert ask("iostream fstream memory") is ask("iostream fstream random") is None
    assert ask("iostream fstream") == ask("iostream fstream list") == "fstream+iostream"
    assert ask("iostream") is ask("iostream fstream", "clang++") is None
    assert made == ["fstream+iostream"]


def test_a_set_that_cannot_be_made_is_gone_without(tmp_path):
    def run_out_of_space(argv, folder):
        (folder / "standard.h.gch").touch()
        raise Shortage("No space left on device")

    store = Store(tmp_path, run_out_of_space)
    assert [store.header_for(frozenset({"string"}), ["g++"]) for _ in range(4)] == [None] * 4
    assert not list(tmp_path.rglob("*.gch"))


def test_a_forgotten_include_still_fails_after_a_classmate_had_it(build, toolchain, monkeypatch):
    monkeypatch.setattr(precompiled, "COST_IN_USES", 0)
    code = "#include <cstdio>\n#include <utility>\nint main() { std::pair<int, int> both; }"
    flags = {"Makefile": "CXXFLAGS = -DTHIS_TEST\na:\n"}
    before = set(toolchain.folder.rglob("*.gch"))
    assert not build({"a.cpp": code} | flags).build_failure
    assert set(toolchain.folder.rglob("*.gch")) > before
    monkeypatch.undo()
    failure = build({"a.cpp": code.replace("<utility>", "<cstdio>")} | flags).build_failure
    assert "pair" in failure.output


def test_every_eligible_header_compiles_after_curses(toolchain, tmp_path):
    if not toolchain.has_curses:
        pytest.skip("needs the headers of curses")
    (tmp_path / "a.cpp").write_text("".join(f"#include <{h}>\n" for h in ["panel.h", *ELIGIBLE]))
    assert toolchain.run([*toolchain.compiler, "-fsyntax-only", "a.cpp"], tmp_path) == (0, "")
