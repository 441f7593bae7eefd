"""Runs the benchmarks and prints one table."""

import argparse
from compileall import compile_dir
from importlib import import_module
from pathlib import Path

SUITES = [
    "latency",
    "play",
    "maps",
    "soak",
    "balance",
    "harness",
    "grading",
    "course",
    "mastermind",
]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="fewer repeats")
    parser.add_argument("--peer", metavar="CMD", help="another Gold Chase; {map} is the map file")
    parser.add_argument("--peer-join", metavar="CMD", help="how its second player starts")
    parser.add_argument("--game", action="append", metavar="FOLDER", help="a C++ game to grade")
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(unknown)}")
    for package in ("goldchase", "harness", "mastermind"):  # As pip does when it installs them.
        compile_dir(Path(__file__).parents[1] / package, quiet=1)
    print("| task | input | time | MB | note |\n|---|---|--:|--:|---|")
    for suite in options.suites or SUITES:
        for row in import_module(f"benchmarks.{suite}").measure(options):
            memory = "" if row.megabytes is None else f"{row.megabytes:.0f}"
            cells = row.task, row.input, _duration(row.seconds), memory, row.note
            print("|", " | ".join(cells), "|", flush=True)


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.{1 if seconds * scale < 100 else 0}f} {unit}"


if __name__ == "__main__":
    main()
