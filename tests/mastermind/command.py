"""Runs the `mastermind` command as a user would."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
MASTERMIND = [sys.executable, "-m", "mastermind"]


def run(arguments, typed=""):
    """The exit status, stdout and stderr."""
    data = typed.encode() if isinstance(typed, str) else typed
    command = MASTERMIND + (arguments.split() if isinstance(arguments, str) else arguments)
    done = subprocess.run(command, input=data, capture_output=True, cwd=ROOT, timeout=120)
    out, err = (stream.decode().replace("\r\n", "\n") for stream in (done.stdout, done.stderr))
    return done.returncode, out, err


def start(arguments):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(MASTERMIND + arguments.split(), text=True, cwd=ROOT, **pipes)
