"""Which way the game's imports run."""

import subprocess
import sys

import pytest

from tests.support.imports import ROOT, imports, project_imports

LAYERS = [
    ["errors", "records", "words"],
    ["terminal"],
    ["board"],
    ["state", "mapfile", "paths"],
    ["generate"],
    ["rules", "catalog", "command"],
    ["arguments", "controls", "room"],
    ["view", "maptool"],
    ["bots", "standings", "listing"],
    ["render"],
    ["presenter", "usage"],
    ["game"],
    ["cli"],
    ["__main__"],
]
"""A part of `goldchase` imports only from itself and from earlier rows."""

PURE = ["board", "state", "mapfile", "paths", "rules/*", "view", "bots/brain", "bots/tactics"]


def test_the_games_imports_run_one_way():
    rank = {part: index for index, row in enumerate(LAYERS) for part in row} | {"__version__": -1}
    for (_, part, *_), (package, wanted, *_) in project_imports("goldchase"):
        assert package == "goldchase"
        assert wanted == part or rank[wanted] < rank[part], f"{part} imports {wanted}"


@pytest.mark.parametrize("module", PURE)
def test_the_pure_modules_import_nothing_that_does_io(module):
    allowed = {"array", "collections", "functools", "itertools", "random", "typing"}
    paths = list((ROOT / "goldchase").glob(f"{module}.py"))
    assert paths
    for path in paths:
        assert {name.split(".")[0] for name in imports(path)} <= {"goldchase", *allowed}


@pytest.mark.skipif(sys.platform == "win32", reason="its back end needs them")
def test_the_first_frame_does_without_the_modules_that_are_slow_to_load():
    script = (
        "import sys; before = set(sys.modules); "
        "import goldchase.cli, goldchase.render.curses_map; print(*set(sys.modules) - before)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "curses" in loaded
    assert not loaded & {"argparse", "dataclasses", "enum", "re", "typing"}
