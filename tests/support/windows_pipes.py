"""Starting the game with pipes on fds 3 and up, on Windows.

`subprocess` passes on handles but not descriptors, so the child numbers them itself. It opens them
in text mode, as a careless driver would.
"""

import _winapi
import msvcrt
import os
import subprocess
import sys
import time

_CHILD = """
import msvcrt, os, runpy, sys
for target, handle in enumerate({handles}, 3):
    assert msvcrt.open_osfhandle(handle, os.O_TEXT) == target
runpy.run_module("goldchase", run_name="__main__")
"""


def pipe():
    """As large as on Linux: `os.pipe` would hold only 4 KB."""
    return [msvcrt.open_osfhandle(end, os.O_NOINHERIT) for end in _winapi.CreatePipe(None, 1 << 16)]


def readable(fd, seconds):
    end = time.monotonic() + seconds
    try:
        while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(fd))[0]:
            if time.monotonic() >= end:
                return False
            time.sleep(0.001)
    except BrokenPipeError:
        pass
    return True


def start(arguments, fds, env, **options):
    """A virtual environment's python.exe only starts the real one, so a kill would miss."""
    handles = [msvcrt.get_osfhandle(fd) for fd in fds]
    for handle in handles:
        os.set_handle_inheritable(handle, True)
    return subprocess.Popen(
        [sys._base_executable, "-c", _CHILD.format(handles=handles), *arguments],
        startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
        env=env | {"__PYVENV_LAUNCHER__": sys.executable},
        **options,
    )
