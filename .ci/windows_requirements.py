"""Prints what to download for Windows: `pip download` judges markers by the system it runs on."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
for line in project["dependencies"] + project["optional-dependencies"]["test"]:
    needed = Requirement(line)
    if not needed.marker or needed.marker.evaluate({"sys_platform": "win32"}):
        print(f"{needed.name}{needed.specifier}")
print("colorama")  # pytest needs it there.
print("numpy<2")  # NumPy 2 calls crealf, which Wine 8 lacks.
