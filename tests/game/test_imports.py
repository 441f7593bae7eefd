"""Which way the game's imports run."""

import pytest

from tests.support.imports import ROOT, imports, project_imports

LAYERS = [
    ["errors", "terminal", "words"],
    ["board"],
    ["state", "mapfile", "paths"],
    ["generate"],
    ["rules", "catalog", "command"],
    ["controls", "room", "maptool"],
    ["view"],
    ["bots", "standings", "listing"],
    ["render"],
    ["presenter"],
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
    allowed = {"array", "collections", "functools", "itertools", "random", "re", "typing"}
    paths = list((ROOT / "goldchase").glob(f"{module}.py"))
    assert paths
    for path in paths:
        assert {name.split(".")[0] for name in imports(path)} <= {"goldchase", *allowed}
