"""Starting the game with pipes on fds 3 and up, on Linux and macOS."""

import os
import select
import subprocess
import sys

pipe = os.pipe


def readable(fd, seconds):
    return bool(select.select([fd], [], [], seconds)[0])


def start(arguments, fds, **options):
    def place():
        high = [os.dup2(fd, 200 + index) for index, fd in enumerate(fds)]
        for target, fd in enumerate(high, 3):
            os.dup2(fd, target)
            os.close(fd)

    command = [sys.executable, "-m", "goldchase", *arguments]
    return subprocess.Popen(command, preexec_fn=place, close_fds=False, **options)
