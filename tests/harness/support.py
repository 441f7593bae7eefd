"""Grading from within a test."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from dataclasses import replace

from harness import Settings, cli, command
from harness.checks.registry import select
from harness.driver import procfs
from harness.grading import scheduler
from harness.grading.plan import Plan

HARNESS = [sys.executable, "-m", "harness"]
BUNDLED = f"{sys.executable} -m goldchase {{map}} --renderer test"


def with_traits(game, traits):
    return replace(game, environment={"TRAITS": traits})


def grade(game, names, **settings):
    """The results of these checks or groups, by name."""
    settings = Settings(**{"steps": 300, "timeout": 20} | settings)
    checks = [c for c in select(names.split()) if c.name not in settings.waived]
    checks = [c for c in checks if c.name != "play-map" or settings.layout]
    plan = Plan(checks, {check.name: 1 for check in checks}, settings)
    (entry,) = scheduler.run([scheduler.Entry(game.name, game, ["again"])], plan, 2, None)
    return {result.name: result for result in entry.grade(plan).results}


def having(results, *statuses):
    return {name for name, result in results.items() if result.status in statuses}


def troubles(results):
    """What did not pass, in a form that makes a readable assertion."""
    return {name: r.details() for name, r in results.items() if r.status != "pass"}


def marked(mark):
    """The processes, in any sandbox or none, that have MARK set to this."""
    return [p for p in map(procfs.Process, procfs.pids()) if p.inherited("MARK", mark)]


def run(*arguments, cwd=".", env=None, stdin="", first=lambda: None):
    """The command, in a fork of this process: a new Python would cost more than most runs do.

    `env` adds to its environment, and `first` is called in it before it begins.
    """
    argv = list(map(str, arguments))

    def become_the_command():
        reader, writer = os.pipe()
        os.write(writer, stdin.encode())
        os.close(writer)
        for target, source in enumerate([reader, out.fileno(), err.fileno()]):
            os.dup2(source, target)
        sys.stdout, sys.stderr = (os.fdopen(fd, "w", closefd=False) for fd in (1, 2))
        os.chdir(cwd)
        os.environ.update(env or {})
        first()
        sys.exit(command.run("goldchase-harness", lambda: cli.run(argv)))

    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        process = multiprocessing.get_context("fork").Process(target=become_the_command)
        process.start()
        process.join(200)
        process.kill()
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(argv, process.exitcode, out.read(), err.read())
