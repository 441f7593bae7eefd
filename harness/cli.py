"""goldchase-harness: from the command line to the reports and the exit status."""

import argparse
import os
import runpy
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from harness import command, options
from harness.checks.registry import BUILD, Check, groups, select
from harness.cpp import KIT, submission
from harness.cpp.build import Toolchain
from harness.driver.game import Game, Settings
from harness.grading import batch, runner
from harness.grading.pool import describe
from harness.grading.results import Grade
from harness.report import terminal
from harness.report.files import FORMATS
from harness.spec import mapfile
from harness.spec.failure import Refusal


def main(argv: Sequence[str] | None = None) -> int:
    return command.run(options.PROGRAM, lambda: run(argv))


def run(argv: Sequence[str] | None) -> int:
    arguments = options.parse(argv)
    if arguments.kit:
        print(KIT)
        return 0
    checks = _choose(arguments)
    weights = {check.name: 1.0 for check in checks}
    for name, points in arguments.weight:
        weights |= {check.name: points for check in select([name]) if check.name in weights}
    if arguments.list:
        terminal.list_checks(checks, weights)
        return 0

    settings = Settings(
        seed=arguments.seed,
        steps=arguments.steps,
        timeout=arguments.timeout,
        megabytes=arguments.memory,
        layout=None if arguments.map is None else mapfile.read(arguments.map),
        replay=arguments.replay,
        waived=frozenset(check.name for check in select(arguments.skip)),
    )
    files = _report_files(arguments)
    with tempfile.TemporaryDirectory(prefix="goldchase-harness-") as scratch:
        entries = _entries(arguments, settings, Path(scratch))
        with terminal.progress_bar(len(entries) * len(checks)) as show:
            batch.run(
                entries,
                checks,
                settings,
                arguments.jobs,
                lambda: show(sum(len(entry.outcomes) for entry in entries)),
            )
    grades = [
        runner.grade(e.name, e.outcomes, weights, settings, options.repeat(arguments, e.arguments))
        for e in entries
    ]
    unwritten = []
    for name, path in files.items():
        try:
            path.write_text(FORMATS[name][1](grades, settings.seed), encoding="utf-8", newline="")
        except OSError as error:
            unwritten.append(f"--{name}: cannot write {path}: {error.strerror}")
    terminal.show(grades, settings.seed)
    if unwritten:
        raise Refusal("; ".join(unwritten))
    return _status(grades)


def _status(grades: Sequence[Grade]) -> int:
    if any(grade.having("error") for grade in grades):
        return 2
    return int(any(grade.having("fail") or not grade.having("pass") for grade in grades))


def _choose(arguments: argparse.Namespace) -> list[Check]:
    built_in = select(["all"])
    for path in arguments.load:
        try:
            runpy.run_path(path)
        except (Exception, SystemExit) as error:
            cause = error if isinstance(error, Refusal | OSError | SyntaxError) else describe(error)
            raise Refusal(f"cannot load {path}: {cause}") from None
    loaded = [check.name for check in select(["all"]) if check not in built_in]
    foreign = arguments.command is not None or arguments.source
    names = arguments.checks or ["core" if foreign else "all", *loaded]

    if "play-map" in names and arguments.map is None:
        raise Refusal("the play-map check needs a MAP")
    chosen = {check.name for check in select(names)}
    if not arguments.list:
        # These two follow from what there is to test.
        chosen -= {BUILD, "play-map"}
        if arguments.map is not None:
            chosen.add("play-map")
    chosen -= {check.name for check in select(arguments.skip)}
    if arguments.source:
        chosen.add(BUILD)
    if not chosen:
        raise Refusal("no checks are left to run; see --list")
    return sorted(select(list(chosen)), key=lambda check: groups().index(check.group))


def _report_files(arguments: argparse.Namespace) -> dict[str, Path]:
    """The files asked for. Refuses now what would otherwise be found out after the whole run."""
    files = {name: Path(path) for name in FORMATS if (path := getattr(arguments, name)) is not None}
    taken = {Path(path).resolve() for path in [arguments.map, *arguments.load] if path}
    for name, path in files.items():
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise Refusal(f"--{name}: cannot write {path}; name a file in a writable folder")
        if path.resolve() in taken and not path.is_char_device():
            raise Refusal(f"--{name}: {path} is already in use in this command; name another file")
        taken.add(path.resolve())
    return files


def _entries(arguments: argparse.Namespace, settings: Settings, scratch: Path) -> list[batch.Entry]:
    if not arguments.source:
        game, words = Game.bundled(), []
        if arguments.command is not None:
            game = Game.from_command(arguments.command, arguments.join_command)
            words = ["--command", arguments.command]
            words += ["--join-command", arguments.join_command] if arguments.join_command else []
        return [batch.Entry(game.name, lambda: game, words)]
    sources = list(dict.fromkeys(arguments.source))
    for source in sources:
        if not os.path.exists(source):
            raise Refusal(f"--source: there is no folder {source}")
    toolchain = Toolchain(scratch)
    return [
        batch.Entry(
            source.rstrip("/") or source,
            partial(submission.prepare, source, toolchain, scratch / str(number), settings),
            ["--source", source],
        )
        for number, source in enumerate(sources)
    ]
