"""The part of the Windows API that both the console and the rooms need."""

import sys

# ruff: noqa: E402
assert sys.platform == "win32"  # mypy reads no further on other systems.

import _winapi
import ctypes
from collections.abc import Callable, Sequence
from contextlib import suppress
from math import ceil
from typing import Any

_WAIT_ABANDONED_0 = 0x80


def declare(library: str, name: str, result: type | None, *arguments: type) -> Callable[..., Any]:
    """A function of a system library, with its C types."""
    function = ctypes.WinDLL(library, use_last_error=True)[name]
    function.restype, function.argtypes = result, arguments
    return function


def wait(handles: Sequence[int], timeout: float | None) -> list[int]:
    """Those of `handles` that are signalled, once any is. Ctrl-C ends the wait.

    Each mutex among those returned now belongs to the caller, and each event has been reset.
    """
    ready: list[int] = []
    milliseconds = _winapi.INFINITE if timeout is None else ceil(1000 * timeout)
    with suppress(InterruptedError):  # Ctrl-C, at a time when signals are held.
        while handles:  # A call names only the first, and a flood of keys must not hide a death.
            found = _winapi.WaitForMultipleObjects(handles, False, milliseconds)
            if found == _winapi.WAIT_TIMEOUT:
                break
            index = found % _WAIT_ABANDONED_0
            ready.append(handles[index])
            handles, milliseconds = handles[index + 1 :], 0
    return ready
