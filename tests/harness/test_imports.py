"""Which way the harness's imports run."""

from graphlib import TopologicalSorter

from tests.support.imports import ROOT, imports, project_imports

LAYERS = [
    ["spec"],
    ["driver"],
    ["play"],
    ["checks"],
    ["cpp"],
    ["grading"],
    ["report"],
    ["options", "command", "pytest_plugin", "__init__"],
    ["cli"],
    ["course", "__main__"],
]
"""A part of `harness` imports only from itself and from earlier rows."""


def test_the_harness_shares_no_code_with_the_games():
    assert {name[0] for _, name in project_imports("harness")} == {"harness"}


def test_the_harnesss_imports_run_one_way():
    rank = {part: index for index, row in enumerate(LAYERS) for part in row}
    for (_, part, *_), name in project_imports("harness"):
        wanted = [*name, "__init__"][1]
        assert wanted == part or rank.get(wanted, rank["__init__"]) < rank[part], (part, wanted)


def test_no_modules_import_each_other():
    graph = TopologicalSorter()
    for module, name in project_imports("harness"):
        graph.add(module, tuple(name), tuple(name[:-1]))
    graph.prepare()  # raises CycleError


def test_the_spec_imports_nothing_that_starts_or_waits_for_a_process():
    for path in (ROOT / "harness" / "spec").rglob("*.py"):
        used = {name.split(".")[0] for name in imports(path)}
        assert not used & {"os", "select", "signal", "subprocess", "time"}, path
