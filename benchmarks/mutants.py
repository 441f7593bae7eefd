"""Does every small mistake in the reference game fail some check?

    python -m benchmarks.mutants [--only WORD]

A mutant is one of the game's functions with one change. All are compiled into one program, which
picks its mutant from the environment. Those that compile to the same code as the original are
dropped. The rest are graded on `core` and `live`, and those that pass are listed. It takes a few
minutes, and exits with 1 if a survivor is not explained in `mutants.txt`.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness import Game, Settings
from harness.checks.registry import select
from harness.cpp import KIT, submission
from harness.grading import runner
from harness.grading.batch import open_toolchain
from harness.grading.results import Outcome

REFERENCE = Path(__file__).parents[1] / "tests" / "harness" / "reference"
HARMLESS = Path(__file__).with_suffix(".txt")
FUNCTION = re.compile(
    r"^(?P<head>\w[^\n(=]* (?P<name>\w+)\(.*\)) \{(?P<body>.*|\n(?s:.*?)\n)\}$", re.M
)
# Three serve only traits, and the last guards against a race that no rule speaks of.
NO_RULE = {"private_semaphore", "on_edge", "fresh_copy", "mask_signals"}
CHANGES = [
    (" == ", " != "),
    (" != ", " == "),
    (" < ", " <= "),
    (" > ", " >= "),
    (" >= ", " > "),
    (" && ", " || "),
    (r" \|\| ", " && "),
    (r" \+ ", " - "),
    (r" \|= ", " = "),
    (r" &= ~\w+(\(\))?", " = 0"),
    (r"(?<=\]) & (?=G_|b)", " == "),
    (r"!(?=[\w(])(?!false)", ""),
    (r"(?<![\w.])0\b", "1"),
    (r"(?<![\w.])1\b", "0"),
    (r"(?<![\w.])1\b", "2"),
    (r"\b5\b", "4"),
    (r"\btrue\b", "false"),
    (r"\bG_GOLD\b", "G_FOOL"),
    (r"\bG_FOOL\b", "G_GOLD"),
    (r"->rows\b", "->cols"),
    (r"->cols\b", "->rows"),
    (r"'[hjklmbQ]'", "'x'"),
    (r"\bif \((?!false)", "if (true || "),
    (r"\bif \((?!false)", "if (false && "),
    (r"(?m)^ +(?:else )?(?!if|for|return|const)[\w>*\[\]-]+(?:\(| [|&]?= )[^\n{}]*;$", ";"),
]


class Mutant(NamedTuple):
    function: str
    body: str
    description: str


def plain_source() -> str:
    """The game with no traits, and with no default arguments, which pointers cannot have."""
    text = re.sub(r" *//.*", "", (REFERENCE / "game.cpp").read_text(encoding="utf-8"))
    text = re.sub(r'has\("[^"]*"[^)]*\)', "false", re.sub(r" *misbehave\(.*\n", "", text))
    text = text.replace(" = true)", ")").replace("lock()", "lock(true)")
    return text.replace("[[noreturn]] ", "").replace("int main(", "int play(")


def mutants(source: str) -> Iterator[Mutant]:
    for function in FUNCTION.finditer(source):
        name, body = function["name"], function["body"]
        for pattern, new in CHANGES if name not in NO_RULE else []:
            for site in re.finditer(pattern, body):
                changed = body[: site.start()] + new + body[site.end() :]
                row = body.count("\n", 0, site.start())
                line = changed.split("\n")[row].strip()
                what = f"no {site[0].strip()}" if line == ";" else line
                yield Mutant(name, changed, f"{name}: {what}")


def program(source: str, chosen: dict[int, Mutant]) -> str:
    """Each function becomes a pointer to itself or to the mutant that MUTANT names."""

    def versions(function: re.Match[str]) -> str:
        name = function["name"]
        bodies = {0: function["body"]} | {
            n: m.body for n, m in chosen.items() if m.function == name
        }
        text = "".join(
            f"{function['head'].replace(f' {name}(', f' {name}_m{n:04}(')} {{{body}}}\n"
            for n, body in bodies.items()
        )
        choices = "".join(f"MUTANT == {n} ? {name}_m{n:04} : " for n in bodies)
        return f"{text}auto {name} = {choices}{name}_m0000;"

    head = '#include <cstdlib>\nint MUTANT = atoi(getenv("MUTANT") ? getenv("MUTANT") : "0");\n'
    tail = "int main(int argc, char** argv) { return play(argc, argv); }\n"
    return head + FUNCTION.sub(versions, source) + tail


def distinct(source: str) -> dict[int, Mutant]:
    """The mutants that compile, and to other code than the original and each other."""
    chosen = dict(enumerate(mutants(source), 1))
    command = [
        "g++",
        "-std=c++17",
        "-O1",
        "-w",
        "-S",
        "-o-",
        f"-I{KIT}",
        f"-I{REFERENCE}",
        "-xc++",
        "-",
    ]
    while True:
        done = subprocess.run(
            command, input=program(source, chosen), capture_output=True, text=True
        )
        broken = {int(n) for n in re.findall(r"In function .*?_m(\d{4})\(", done.stderr)}
        if done.returncode == 0:
            break
        if not broken & chosen.keys():
            sys.exit(done.stderr)
        chosen = {n: mutant for n, mutant in chosen.items() if n not in broken}
    code: dict[tuple[str, int], str] = defaultdict(str)
    for name, number, text in re.findall(
        r"(?ms)^\w*?\d([a-z_]+)_m(\d{4})\w*:(.*?)\.cfi_endproc", done.stdout
    ):
        code[name, int(number)] += re.sub(r"\.L(?!C)\w+|_m\d{4}", "", text)
    seen = {(name, text) for (name, number), text in code.items() if number == 0}
    kept = {}
    for number, mutant in chosen.items():
        if (key := (mutant.function, code[mutant.function, number])) not in seen:
            seen.add(key)
            kept[number] = mutant
    return kept


def first_fault(game: Game) -> str | None:
    """The check that this game is the first to fail."""
    settings = Settings(timeout=1)
    waiting = [check for check in select(["core", "live"]) if check.name != "play-map"]
    outcomes: dict[str, Outcome] = {}
    while waiting:
        check = next(each for each in waiting if runner.awaited(each) <= outcomes.keys())
        waiting.remove(check)
        outcomes[check.name] = outcome = runner.foregone(
            check, outcomes, settings
        ) or runner.run_check(check, game, settings)
        if outcome.status == "fail":
            return check.name
        if outcome.noted:
            return next(iter(outcome.noted))
    return None


def reasons() -> dict[str, str]:
    """Why each known survivor breaks no classic rule. An indented line is a mutant."""
    found, reason = {}, ""
    for line in HARMLESS.read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            found[line.strip()] = reason
        elif line:
            reason = line
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="grade only mutants whose description has this")
    only = parser.parse_args().only
    source, harmless, counts = plain_source(), reasons(), Counter[str]()
    chosen = distinct(source)
    with open_toolchain(Settings(), None, []) as (toolchain, scratch):
        folder = shutil.copytree(REFERENCE, scratch / "source")
        (folder / "game.cpp").write_text(program(source, chosen), encoding="utf-8")
        game = submission.prepare(str(folder), toolchain, scratch / "game", Settings())
        if fault := game.build_failure or first_fault(game):
            sys.exit(f"The game fails with no mutant: {fault}")
        for number, mutant in chosen.items():
            if re.search(only, mutant.description):
                fault = first_fault(replace(game, environment={"MUTANT": str(number)}))
                known = mutant.description in harmless
                fate = "caught" if fault else "harmless" if known else "SURVIVED"
                counts[fate] += 1
                print(f"{fate:9}{fault or '':15}{mutant.description}", flush=True)
    print(f"{counts.total()} mutants:", ", ".join(f"{n} {f.lower()}" for f, n in counts.items()))
    return int(counts["SURVIVED"] > 0)


if __name__ == "__main__":
    sys.exit(main())
