"""goldchase-course: a class and one ten times its size, graded and then graded again."""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from benchmarks import Row

# Few checks and a small game, so that this layer's own cost and growth can be seen.
RUBRIC = 'checks = ["start"]\n'
GAME = """#include "Map.h"
int main() {
  unsigned char board[4] = {};
  Map map(board, 2, %d);
  while (map.getKey() != 'Q') {}
}
"""
# The command's own peak memory. Its children's would be the compiler's.
MEASURED = """import resource, sys
from harness.course.cli import main
status = main()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
sys.exit(status)
"""


def measure(options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield Row("course: init", "", *_course(folder, "init", "."))
        yield Row("course: gradescope", "", *_course(folder, "gradescope", "bundle.zip"))
        if sys.platform != "linux" or not shutil.which("g++"):
            return
        (folder / "rubric.toml").write_text(RUBRIC)
        for size in (3, 30) if options.quick else (30, 300):
            _canvas(folder, size)
            words = ["grade", "download.zip", "--gradebook", "export.csv", "--out", f"marks{size}"]
            for task in ("course: grade", "course: grade again"):
                seconds, megabytes, note = _course(folder, *words, students=size)
                yield Row(task, f"{size} students, 2 checks", seconds, megabytes, note)


def _canvas(folder, size):
    rows = ["Student,ID,Section,Gold Chase (1)", "Points Possible,,,100"]
    with zipfile.ZipFile(folder / "download.zip", "w") as download:
        for number in range(1, size + 1):
            work = io.BytesIO()
            with zipfile.ZipFile(work, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("project/game.cpp", f"// {number}\n" + GAME % (1 + number % 2))
                archive.writestr("project/game", os.urandom(200_000))
            download.writestr(f"student{number}_{number}_{number}_project.zip", work.getvalue())
            rows.append(f"Student {number},{number},A,")
    (folder / "export.csv").write_text("\n".join(rows))


def _course(folder, *arguments, students=0):
    before, began = os.times(), time.perf_counter()
    argv = [sys.executable, "-c", MEASURED, *arguments]
    done = subprocess.run(argv, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
    seconds, busy = time.perf_counter() - began, sum(os.times()[2:4]) - sum(before[2:4])
    megabytes = int(done.stdout.split()[-1]) / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return seconds, megabytes, f"{1000 * busy / students:.0f} ms of CPU each" if students else ""
