"""Runs a command in this process's Windows console, and works that console for a test.

Each line of input is a JSON list: the name of one of the `ACTIONS`, and its arguments. Each gets a
line of JSON in reply. At the end of the input the command is killed.
"""

import ctypes
import json
import msvcrt
import os
import signal
import struct
import subprocess
import sys
from contextlib import contextmanager
from ctypes import byref
from ctypes.wintypes import DWORD, HANDLE

kernel = ctypes.WinDLL("kernel32", use_last_error=True)


def call(name, fd, *arguments):
    if not kernel[name](HANDLE(msvcrt.get_osfhandle(fd)), *arguments):
        raise ctypes.WinError(ctypes.get_last_error())


@contextmanager
def showing():
    """Whichever of the console's screens is in front."""
    yield (fd := os.open("CONOUT$", os.O_RDWR))
    os.close(fd)


def look():
    """The lines of the screen, and the colours of their cells."""
    with showing() as screen:
        info = (ctypes.c_short * 11)()
        call("GetConsoleScreenBufferInfo", screen, info)
        cols, rows = info[0], info[8] + 1
        text, colours = ((ctypes.c_ushort * (rows * cols))() for _ in range(2))
        call("ReadConsoleOutputCharacterW", screen, text, rows * cols, 0, byref(DWORD()))
        call("ReadConsoleOutputAttribute", screen, colours, rows * cols, 0, byref(DWORD()))
    starts = range(0, rows * cols, cols)
    lines = ["".join(map(chr, text[at : at + cols])) for at in starts]
    return lines, [colours[at : at + cols] for at in starts]


def post(records):
    data = bytes.fromhex(records)
    call("WriteConsoleInputW", keyboard, data, len(data) // 20, byref(DWORD()))


def resize(rows, cols):
    """Shrink the window, and say so as a console does."""
    with showing() as screen:
        call("SetConsoleWindowInfo", screen, True, struct.pack("4h", 0, 0, cols - 1, rows - 1))
        call("SetConsoleScreenBufferSize", screen, rows << 16 | cols)
    post(struct.pack("=H2xhh12x", 4, cols, rows).hex())


def mode():
    call("GetConsoleMode", keyboard, byref(found := DWORD()))
    return found.value & 0x1F


keyboard, output = os.open("CONIN$", os.O_RDWR), os.open("CONOUT$", os.O_RDWR)
call("SetConsoleWindowInfo", output, True, struct.pack("4h", 0, 0, 79, 23))
call("SetConsoleScreenBufferSize", output, 24 << 16 | 80)
kernel.SetConsoleCtrlHandler(None, False)  # Whatever ran the tests may have had Ctrl-C ignored.
signal.signal(signal.SIGINT, lambda *_: None)
first_mode = mode()
process = subprocess.Popen(sys.argv[1:], stdin=keyboard, stdout=output, stderr=output)

ACTIONS = {
    "look": look,
    "post": post,
    "resize": resize,
    "interrupt": lambda: kernel.GenerateConsoleCtrlEvent(0, 0),
    "reports the mouse": lambda: bool(mode() & 0x10),
    "restored": lambda: mode() == first_mode,
    "status": process.poll,
    "kill": process.kill,
}

try:
    for line in sys.stdin:
        action, *arguments = json.loads(line)
        print(json.dumps(ACTIONS[action](*arguments)), flush=True)
finally:
    process.kill()
    process.wait()
