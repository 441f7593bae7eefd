"""A digest of everything, apart from the submission, that could alter a check's result."""

import ast
import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import harness
from harness.course.rubric import Rubric

HARNESS = Path(harness.__file__).parent


def of(rubric: Rubric, sandboxed: bool) -> str:
    """Marks, titles and what is hidden are left out: they apply to stored results as well."""
    plan = rubric.plan
    settings = replace(plan.settings, waived=frozenset())  # a set's order varies from run to run
    facts = [list(plan.weights), settings, sorted(plan.settings.waived), sandboxed, _tools()]
    code = [path for path in files_under(HARNESS) if not path.is_relative_to(HARNESS / "course")]
    for path in [*code, *used_by(rubric.own_checks)]:
        facts.append((path.name, hashlib.sha256(path.read_bytes()).hexdigest()))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def files_under(folder: Path) -> list[Path]:
    paths = sorted(folder.rglob("*"))
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]


def _tools() -> list[object]:
    """The versions of all that a build may use, and whether curses is there."""
    compiler = os.environ.get("CXX", "").split() or ["g++"]
    questions = [[*tool, "--version"] for tool in (compiler, ["clang++"], ["make"])]
    questions.append([*compiler, "-print-file-name=libpanel.so"])
    asked = [argv for argv in questions if shutil.which(argv[0])]
    return [(argv, subprocess.run(argv, capture_output=True).stdout) for argv in asked]


def used_by(checks: Sequence[Path]) -> list[Path]:
    """These Python files, and the modules, files and folders of the instructor's that they name."""
    found = [Path(os.path.abspath(path)) for path in checks]
    for path in found:  # which grows
        if path.suffix == ".py":
            found += [new for new in dict.fromkeys(_named_in(path)) if new not in found]
    return found


def _named_in(script: Path) -> Iterator[Path]:
    for name in _names(script):
        for folder in (script.parent, Path.cwd()):
            with suppress(OSError, ValueError):  # most strings are not paths
                pattern = re.fullmatch(r"[\w/-]*\*[\w-]*\.\w+", name) and name[0] != "/"
                for match in sorted(folder.glob(name)) if pattern else [folder / name]:
                    path = Path(os.path.abspath(match))
                    if path.is_file():
                        yield path
                    elif folder in path.parents and path != HARNESS and path.is_dir():
                        yield from files_under(path)


def _names(script: Path) -> Iterator[str]:
    """Each string in the script, and the path that each import might stand for."""
    try:
        tree = ast.parse(script.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = []  # the "course" in @check("course") is not a folder
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Import | ast.ImportFrom):
            parent = getattr(node, "module", None)
            for module in [parent] if parent else [alias.name for alias in node.names]:
                top = module.partition(".")[0]
                yield from (top, f"{top}.py")
