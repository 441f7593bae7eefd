"""Named kernel objects that only this user can open.

Windows removes an object when its last handle closes, and closes the handles of a process however
it ends. So nothing is ever left behind, and nothing can be removed while anyone has it open.
"""

import sys

# ruff: noqa: E402
assert sys.platform == "win32"  # mypy reads no further on other systems.

import _winapi
import ctypes
from ctypes import byref
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPCWSTR, LPVOID, LPWSTR
from functools import partial
from mmap import mmap
from typing import Self

from goldchase.errors import Refused
from goldchase.terminal.kernel32 import declare

_kernel, _security = partial(declare, "kernel32"), partial(declare, "advapi32")
_create_mutex = _kernel("CreateMutexW", HANDLE, LPVOID, BOOL, LPCWSTR)
_create_event = _kernel("CreateEventW", HANDLE, LPVOID, BOOL, BOOL, LPCWSTR)
_create_mapping = _kernel("CreateFileMappingW", HANDLE, HANDLE, LPVOID, *[DWORD] * 3, LPCWSTR)
_release_mutex = _kernel("ReleaseMutex", BOOL, HANDLE)
_set_event = _kernel("SetEvent", BOOL, HANDLE)
_free = _kernel("LocalFree", LPVOID, LPVOID)
_open_token = _security("OpenProcessToken", BOOL, HANDLE, DWORD, LPVOID)
_read_token = _security("GetTokenInformation", BOOL, HANDLE, DWORD, LPVOID, DWORD, LPVOID)
_read_security = _security("GetSecurityInfo", DWORD, HANDLE, DWORD, DWORD, *[LPVOID] * 5)
_spell_sid = _security("ConvertSidToStringSidW", BOOL, LPVOID, LPVOID)
_parse_security = _security(
    "ConvertStringSecurityDescriptorToSecurityDescriptorW", BOOL, LPCWSTR, DWORD, LPVOID, LPVOID
)

_TOKEN_QUERY, _TOKEN_USER = 8, 1
_KERNEL_OBJECT, _OWNER = 6, 1
_PAGING_FILE, _READ_WRITE = -1, 4
_ACCESS_DENIED, _OF_ANOTHER_KIND, _ALREADY_EXISTS = 5, 6, 183


class _Attributes(ctypes.Structure):
    _fields_ = (("length", DWORD), ("descriptor", LPVOID), ("inherit", BOOL))


def _must(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())


def _spelled(sid: LPVOID) -> str:
    text = LPWSTR()
    _must(_spell_sid(sid, byref(text)))
    spelling = str(text.value)
    _free(text)
    return spelling


def _user() -> str:
    token, answer = HANDLE(), (LPVOID * 32)()
    _must(_open_token(_winapi.GetCurrentProcess(), _TOKEN_QUERY, byref(token)))
    _must(_read_token(token, _TOKEN_USER, answer, ctypes.sizeof(answer), byref(DWORD())))
    _winapi.CloseHandle(token.value or 0)
    return _spelled(LPVOID(answer[0]))


def _owner(handle: int) -> str | None:
    sid, descriptor = LPVOID(), LPVOID()
    _read_security(handle, _KERNEL_OBJECT, _OWNER, byref(sid), None, None, None, byref(descriptor))
    owner = _spelled(sid) if sid else None
    _free(descriptor)
    return owner


def _only_for(user: str) -> _Attributes:
    """The default would keep the user's ordinary consoles out of an elevated one's room."""
    descriptor = LPVOID()
    _must(_parse_security(f"O:{user}D:P(A;;GA;;;{user})", 1, byref(descriptor), None))
    return _Attributes(ctypes.sizeof(_Attributes), descriptor, False)


_USER = _user()
_PRIVATE = byref(_only_for(_USER))


def full_name(name: str) -> str:
    """What the system knows one of this user's objects as."""
    return f"Local\\goldchase-{_USER}-{name}"


class _Object:
    """A handle. Opening an object makes it if it does not exist, and then `is_new` is true."""

    def __init__(self, name: str, handle: int | None) -> None:
        error = ctypes.get_last_error()
        if handle is None and error not in (_ACCESS_DENIED, _OF_ANOTHER_KIND):
            raise Refused(
                f"cannot set up the room's shared memory ({ctypes.FormatError(error).strip()}); "
                "close some programs and try again"
            )
        if handle is None or (error == _ALREADY_EXISTS and _owner(handle) != _USER):
            raise Refused(
                f"something named {full_name(name)} is another user's or another program's; "
                "end the program that has it open, or choose another room with --room NAME"
            )
        self.handle, self.is_new = handle, error != _ALREADY_EXISTS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        _winapi.CloseHandle(self.handle)


class Mutex(_Object):
    """It belongs to a thread, and is free again when that thread ends."""

    def __init__(self, name: str) -> None:
        super().__init__(name, _create_mutex(_PRIVATE, False, full_name(name)))

    def take(self, milliseconds: int = 0) -> bool:
        """False if somebody alive has it."""
        return _winapi.WaitForSingleObject(self.handle, milliseconds) != _winapi.WAIT_TIMEOUT

    def release(self) -> None:
        _release_mutex(self.handle)


class Event(_Object):
    """Once set, it ends one wait."""

    def __init__(self, name: str) -> None:
        super().__init__(name, _create_event(_PRIVATE, False, False, full_name(name)))

    def set(self) -> None:
        _set_event(self.handle)


def memory(name: str, size: int) -> mmap:
    """Shared memory, all zeros if it is new. `mmap` alone cannot make it private."""
    handle = _create_mapping(_PAGING_FILE, _PRIVATE, _READ_WRITE, 0, size, full_name(name))
    with _Object(name, handle):
        return mmap(-1, size, tagname=full_name(name))
