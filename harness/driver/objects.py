"""The objects that outlive a process: shared memory, semaphores, queues, and files like FIFOs."""

import ctypes
import os
import stat
import struct
import sys
from contextlib import suppress
from pathlib import Path

import posix_ipc

from harness.driver.machine import SHM
from harness.driver.procfs import Process
from harness.driver.rights import LIBC
from harness.spec.protocol import Object

NOUNS = {"shm": "shared memory", "sem": "semaphore", "mq": "message queue", "file": "file"}
# These are what posix_ipc raises for a name that does not exist or cannot. macOS has no queues.
ABSENT = (posix_ipc.Error, OSError, ValueError, AttributeError)


def normal(thing: Object, shm: str, folder: Path) -> Object:
    """One spelling for each object, however it was learnt of, given the game's two folders."""
    if thing.kind != "file":
        return Object(thing.kind, "/" + thing.name.lstrip("/"))
    path = folder / thing.name
    if path.parent == SHM:
        return _listed_as(path.name, Path(shm, path.name).is_fifo())
    return Object("file", str(path))


def _listed_as(name: str, is_fifo: bool) -> Object:
    if is_fifo:
        return Object("file", str(SHM / name))
    return Object("sem", "/" + name[4:]) if name.startswith("sem.") else Object("shm", "/" + name)


def listed(shm: str | Path = SHM) -> dict[int, Object]:
    """The objects in this /dev/shm, by inode. Empty where there is no such folder."""
    found = {}
    with suppress(FileNotFoundError), os.scandir(shm) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                status = entry.stat(follow_symlinks=False)
                if not stat.S_ISDIR(status.st_mode):  # TMPDIR may lie here.
                    found[status.st_ino] = _listed_as(entry.name, stat.S_ISFIFO(status.st_mode))
    return found


def in_use(process: Process, shm: str) -> set[Object]:
    """What a process has open or mapped, as far as /proc tells."""
    # Names would not do for mappings: a semaphore's maker maps it under a temporary one.
    inodes: set[int | None] = {*process.mapped(f"{SHM}/")}
    found = set()
    for descriptor, target in process.descriptors().items():
        folder = os.path.dirname(target)
        if folder == str(SHM):
            inodes.add(process.inode_of(descriptor))
        elif folder == "/" and not target.endswith(" (deleted)") and not os.path.exists(target):
            found.add(Object("mq", target))
    return found | {thing for inode, thing in listed(shm).items() if inode in inodes}


# ---- The rest is for objects on this machine, outside any sandbox. ----


def exists(thing: Object) -> bool:
    try:
        if thing.kind == "shm":
            posix_ipc.SharedMemory(thing.name, read_only=True).close_fd()
        elif thing.kind == "sem":
            posix_ipc.Semaphore(thing.name).close()
        elif thing.kind == "mq":
            posix_ipc.MessageQueue(thing.name, write=False).close()
        else:
            os.lstat(thing.name)
    except posix_ipc.PermissionsError:
        return True
    except ABSENT:
        return False
    return True


def queue_last_used(name: str) -> int:
    """When a queue was made or last carried a message, in nanoseconds; 0 if that is unknown."""
    with suppress(*ABSENT):
        queue = posix_ipc.MessageQueue(name, write=False)
        try:
            return os.fstat(queue.mqd).st_ctime_ns
        finally:
            queue.close()
    return 0


def file_born(path: str) -> int:
    """When a file was made, in nanoseconds; 0 if that is unknown."""
    if sys.platform == "darwin":
        return int(os.lstat(path).st_birthtime * 1e9)
    # Python has no statx(2). Its result begins with a mask, and has the birth time at byte 80.
    here, no_follow, birth_time = -100, 0x100, 0x800
    result = ctypes.create_string_buffer(256)
    LIBC.statx(here, os.fsencode(path), no_follow, birth_time, result)
    mask, seconds, nanoseconds = struct.unpack_from("=I76xqI", result)
    return int(seconds * 10**9 + nanoseconds) if mask & birth_time else 0


def remove(thing: Object) -> None:
    with suppress(*ABSENT):
        if thing.kind == "shm":
            posix_ipc.unlink_shared_memory(thing.name)
        elif thing.kind == "sem":
            posix_ipc.unlink_semaphore(thing.name)
        elif thing.kind == "mq":
            posix_ipc.unlink_message_queue(thing.name)
        elif os.lstat(thing.name).st_size == 0:  # FIFOs and lock files; never anybody's data
            os.unlink(thing.name)
