"""goldchase-harness: from the command line to the reports and the exit status."""

import argparse
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from harness import options
from harness.cpp import KIT
from harness.driver import machine
from harness.driver.direct import NoSandbox
from harness.driver.game import Game, Settings
from harness.driver.machine import MachineError
from harness.grading import scheduler
from harness.grading.batch import Source, grade_sources
from harness.grading.folders import games_within
from harness.grading.plan import PLAY_MAP, Plan
from harness.grading.results import Grade
from harness.report import output, show, terminal
from harness.report.files import FORMATS
from harness.spec import mapfile
from harness.spec.failure import Refusal
from harness.spec.text import printable


def run(argv: Sequence[str]) -> int:
    arguments = options.parse(argv)
    if arguments.kit:
        print(KIT)
        return 0
    plan = _plan(arguments)
    if arguments.list:
        terminal.list_checks(plan.checks, plan.weights)
        return 0

    sources = _sources(arguments)
    reports = {k: Path(path) for k in FORMATS if (path := getattr(arguments, k)) is not None}
    inputs = [arguments.map, *arguments.load, *(source.path for source in sources)]
    output.check_paths(reports, filter(None, inputs))
    to_show: list[scheduler.Entry] = []
    on_finish = to_show.append if arguments.show else lambda entry: None
    with terminal.progress_bar(max(len(sources), 1) * len(plan.checks)) as on_progress:
        if sources:
            finished = grade_sources(
                sources,
                plan,
                jobs=arguments.jobs,
                no_sandbox=NoSandbox() if arguments.no_sandbox else None,
                private=reports.values(),
                on_progress=on_progress,
                on_finish=on_finish,
            )
            with closing(finished):
                by_path = {source.path: grade for source, grade in finished}
            grades = [by_path[source.path] for source in sources]
        else:
            (entry,) = scheduler.run([_program(arguments, plan)], plan, arguments.jobs, on_progress)
            on_finish(entry)
            grades = [entry.grade(plan)]

    unwritten = _write(reports, grades, plan.settings.seed)
    for entry in to_show:
        show.play({name: entry.outcomes[name] for name in plan.weights})
    terminal.show(grades, plan.settings.seed, details=arguments.details)
    if unwritten:
        raise Refusal("; ".join(unwritten))
    if any(grade.having("error") for grade in grades):
        return 2
    return int(any(grade.having("fail") or not grade.having("pass") for grade in grades))


def _plan(arguments: argparse.Namespace) -> Plan:
    settings = Settings(
        seed=arguments.seed,
        steps=arguments.steps,
        timeout=arguments.timeout,
        megabytes=arguments.memory,
        layout=None if arguments.map is None else mapfile.read(arguments.map),
        replay=arguments.replay,
        show=arguments.show,
    )
    return Plan.choose(
        arguments.checks or ([PLAY_MAP] if arguments.show else []),
        arguments.skip,
        arguments.weight,
        arguments.load,
        settings,
        default="all" if arguments.command is None and not arguments.source else "core",
        builds=bool(arguments.source),
        listing=arguments.list,
    )


def _sources(arguments: argparse.Namespace) -> list[Source]:
    paths = list(dict.fromkeys(arguments.source or ()))
    for path in paths:
        if not os.path.exists(path):
            raise Refusal(f"--source: there is no folder {path}")
    crowded = {path: games for path in paths if (games := games_within(Path(path)))}
    for path, (one, other, *_) in crowded.items():
        pattern = f"{shlex.quote(str(one.parent))}/*{one.suffix if one.is_file() else ''}"
        problem = f"{path} holds several games, such as {one.name} and {other.name}"
        advice = f"grade them all with --source {pattern}"
        if len(crowded) == len(paths):
            raise Refusal(f"--source: {problem}; {advice}, or name just one")
        # Among ordinary folders, this is likely to be one student with several stages of the game.
        note = f"{problem}, and only one is graded. If they are different students', {advice}"
        print(printable(note), file=sys.stderr)
    return [
        Source(path.rstrip("/") or path, path, options.repeat(arguments, ["--source", path]))
        for path in paths
    ]


def _program(arguments: argparse.Namespace, plan: Plan) -> scheduler.Entry:
    """The bundled game, or the one that --command names."""
    game, words = Game.bundled(), []
    if arguments.command is not None:
        game = Game.from_command(arguments.command, arguments.join_command)
        words = ["--command", arguments.command]
        words += ["--join-command", arguments.join_command] if arguments.join_command else []
    try:
        machine.require_limits(plan.settings.megabytes)
        machine.require_space_to_play()
    except MachineError as error:
        raise Refusal(str(error)) from None
    return scheduler.Entry(game.name, game, options.repeat(arguments, words))


def _write(reports: dict[str, Path], grades: Sequence[Grade], seed: int) -> list[str]:
    """Write each report that can be. Returns a complaint for each of the others."""
    complaints = []
    for kind, path in reports.items():
        try:
            output.check_path(kind, path)  # The file may have changed during the run.
            output.write_whole(path, FORMATS[kind].make(grades, seed).encode())
        except Refusal as refusal:
            complaints.append(str(refusal))
        except OSError as error:
            complaints.append(f"--{kind}: cannot write {path}: {error.strerror}")
    return complaints
