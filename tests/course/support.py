"""Making downloads, and running the command."""

import io
import shutil
import subprocess
import sys
import tarfile
import warnings
import zipfile
from pathlib import Path

import pytest

COURSE = [sys.executable, "-m", "harness.course.cli"]
REFERENCE = Path(__file__).parents[1] / "harness" / "reference"
SAMPLES = Path(__file__).parent / "samples"
GAME = b"int main() {}\n"

needs_compiler = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("g++"), reason="needs g++ on Linux"
)


class Link(str):
    """In place of a file's content: where a symbolic link points."""


def _pairs(files):
    return files.items() if isinstance(files, dict) else files


def zipped(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, content in _pairs(files):
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o120777 if isinstance(content, Link) else 0o100644) << 16
            archive.writestr(info, content, method)
    return data.getvalue()


def tarred(files, compression="gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, content in _pairs(files):
            info = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            if isinstance(content, Link):
                info.type, info.linkname, content = tarfile.SYMTYPE, content, b""
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content)
        elif name.endswith("/"):
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def tree(folder):
    paths = [path for path in folder.rglob("*") if not path.is_dir()]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def run(*arguments, **options):
    argv = [*COURSE, *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, text=True, timeout=200, **options)


def reference(traits=""):
    """The reference game's files, with these faults built in. As one source it compiles faster."""
    sources = {path.name: path.read_bytes() for path in sorted(REFERENCE.glob("*.cpp"))}
    assert sources["traits.cpp"].count(b': "";') == 1
    sources["traits.cpp"] = sources["traits.cpp"].replace(b': "";', f': "{traits}";'.encode())
    return {path.name: path.read_bytes() for path in REFERENCE.glob("*.h")} | {
        "game.cpp": b"".join(sources.values()),
        "Makefile": b"game: game.cpp\n\tg++ -std=c++17 game.cpp -o game -lncurses -lrt -pthread\n",
    }
