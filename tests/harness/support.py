"""Grading from within a test."""

import subprocess
import sys
from dataclasses import replace

from harness import Settings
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
    (entry,) = scheduler.run([scheduler.Entry(game.name, lambda: game, ["again"])], plan, 2, None)
    return {result.name: result for result in entry.grade(plan).results}


def having(results, *statuses):
    return {name for name, result in results.items() if result.status in statuses}


def troubles(results):
    """What did not pass, in a form that makes a readable assertion."""
    return {name: r.details() for name, r in results.items() if r.status != "pass"}


def marked(mark):
    """The processes, in any sandbox or none, that have MARK set to this."""
    return [p for p in map(procfs.Process, procfs.pids()) if p.inherited("MARK", mark)]


def run(*arguments, **options):
    argv = [*HARNESS, *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, text=True, timeout=200, **options)
