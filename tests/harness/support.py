"""Grading from within a test."""

import subprocess
import sys
from dataclasses import replace

from harness import Settings
from harness.checks.registry import select
from harness.grading import batch, runner

HARNESS = [sys.executable, "-m", "harness"]
BUNDLED = f"{sys.executable} -m goldchase {{map}} --renderer test"


def with_traits(game, traits):
    return replace(game, environment={"TRAITS": traits})


def grade(game, names, **settings):
    """The results of these checks or groups, by name."""
    settings = Settings(**{"steps": 300, "timeout": 20} | settings)
    checks = [c for c in select(names.split()) if c.name not in settings.waived]
    checks = [c for c in checks if c.name != "play-map" or settings.layout]
    entry = batch.Entry(game.name, lambda: game, [])
    batch.run([entry], checks, settings, jobs=2)
    weights = {check.name: 1 for check in checks}
    graded = runner.grade(game.name, entry.outcomes, weights, settings, ["again"])
    return {result.name: result for result in graded.results}


def having(results, *statuses):
    return {name for name, result in results.items() if result.status in statuses}


def troubles(results):
    """What did not pass, in a form that makes a readable assertion."""
    return {name: r.details() for name, r in results.items() if r.status != "pass"}


def run(*arguments, **options):
    argv = [*HARNESS, *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, text=True, timeout=200, **options)
