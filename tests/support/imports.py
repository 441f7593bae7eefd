"""Reads which modules import which, for the tests of each package's layers."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]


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
