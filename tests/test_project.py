"""The project as a whole: which way imports run, the commands, and the manual's links."""

import ast
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import goldchase

ROOT = Path(__file__).parents[1]

LAYERS = [
    ["errors", "terminal"],
    ["board"],
    ["state", "mapfile", "paths"],
    ["deal", "catalog", "command"],
    ["rules", "maptool"],
    ["controls", "room"],
    ["render", "bots", "listing"],
    ["game"],
    ["cli"],
    ["__main__"],
]
"""A part of `goldchase` imports only from itself and from earlier rows."""

PURE = ["board", "state", "mapfile", "paths", "deal", "rules"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def project_imports(package):
    """Pairs of an importing part and an imported name, both split at the dots."""
    for path in (ROOT / package).rglob("*.py"):
        for name in imports(path):
            if name.split(".")[0] in ("goldchase", "harness", "mastermind"):
                yield path.relative_to(ROOT).with_suffix("").parts, name.split(".")


def test_the_games_imports_run_one_way():
    rank = {part: index for index, row in enumerate(LAYERS) for part in row} | {"__version__": -1}
    for (_, part, *_), (package, wanted, *_) in project_imports("goldchase"):
        assert package == "goldchase"
        assert wanted == part or rank[wanted] < rank[part], f"{part} imports {wanted}"


@pytest.mark.parametrize("module", PURE)
def test_the_pure_modules_import_nothing_that_does_io(module):
    allowed = {"array", "collections", "goldchase", "itertools", "random", "re", "typing"}
    assert {name.split(".")[0] for name in imports(ROOT / "goldchase" / f"{module}.py")} <= allowed


def test_the_harness_shares_no_code_and_mastermind_only_the_terminal():
    assert {name[0] for _, name in project_imports("harness")} == {"harness"}
    borrowed = {tuple(name[:2]) for _, name in project_imports("mastermind")}
    assert {name for name in borrowed if name[0] != "mastermind"} == {
        ("goldchase", "terminal"),
        ("goldchase", "__version__"),
    }


@pytest.mark.parametrize("name", ["goldchase", "goldchase-map", "goldchase-harness", "mastermind"])
def test_each_command_has_help_a_version_and_one_line_for_wrong_usage(name):
    def run(option):
        command = Path(sysconfig.get_path("scripts"), name)
        return subprocess.run([command, option], capture_output=True, text=True)

    assert "examples" in run("--help").stdout.lower()
    assert run("--version").stdout == f"{name} {goldchase.__version__}\n"
    wrong = run("--no-such-option")
    assert (wrong.returncode, wrong.stdout, wrong.stderr.count("\n")) == (2, "", 1)


def test_the_manuals_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if heading:
                titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
                ]
                assert heading in slugs, f"{page.name}: {target}#{heading}"


def test_the_manuals_own_map_plays(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/design.md").read_text("utf-8"), re.S)
    (tmp_path / "plain.py").write_text(example[1])
    (tmp_path / "mymap.txt").write_text("1\n  \n")
    command = [sys.executable, "-m", "goldchase", "--renderer=plain:Plain"]
    done = subprocess.run(
        [*command, f"--room={str(tmp_path)[-60:]}"],
        input="h\nl\nh\nh\n",
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "You Won!" in done.stdout
