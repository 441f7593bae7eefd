"""Finding, testing for and removing the IPC objects that a game made."""

import os
import stat
from contextlib import suppress
from pathlib import Path

import posix_ipc

from harness.spec.protocol import Object

SHM = Path("/dev/shm")
NOUNS = {"shm": "shared memory", "sem": "semaphore", "mq": "message queue", "file": "file"}


def normal(thing: Object) -> Object:
    """One spelling for each object, however it was learnt of."""
    if thing.kind != "file":
        return Object(thing.kind, "/" + thing.name.lstrip("/"))
    path = Path(thing.name)
    return _listed_as(path.name, path.is_fifo()) if path.parent == SHM else thing


def _listed_as(name: str, is_fifo: bool) -> Object:
    if is_fifo:
        return Object("file", str(SHM / name))
    return Object("sem", "/" + name[4:]) if name.startswith("sem.") else Object("shm", "/" + name)


def listed() -> dict[int, Object]:
    """Everything in /dev/shm, by inode. Empty where there is no such folder."""
    found = {}
    with suppress(FileNotFoundError), os.scandir(SHM) as entries:
        for entry in entries:
            with suppress(FileNotFoundError):
                status = entry.stat(follow_symlinks=False)
                found[status.st_ino] = _listed_as(entry.name, stat.S_ISFIFO(status.st_mode))
    return found


def mapped(pid: int, prefix: str = "") -> set[int]:
    """The inodes in /dev/shm that a process has mapped. Names would not do: a semaphore's maker
    maps it under a temporary one."""
    with suppress(OSError):
        lines = Path(f"/proc/{pid}/maps").read_bytes().splitlines()
        return {int(line.split()[4]) for line in lines if f" {SHM}/{prefix}".encode() in line}
    return set()


def in_use(pid: int) -> set[Object]:
    """What a process has open or mapped, as far as /proc tells."""
    inodes = mapped(pid)
    found = set()
    with suppress(OSError):
        for fd in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(OSError):
                target = fd.readlink()
                if target.parent == SHM:
                    inodes.add(fd.stat().st_ino)
                elif target.parent == Path("/") and not target.exists():
                    found.add(Object("mq", str(target)))
    return found | {thing for inode, thing in listed().items() if inode in inodes}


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
    except (posix_ipc.Error, OSError, ValueError, AttributeError):  # macOS has no queues
        return False
    return True


def remove(thing: Object) -> None:
    with suppress(posix_ipc.Error, OSError, ValueError, AttributeError):
        if thing.kind == "shm":
            posix_ipc.unlink_shared_memory(thing.name)
        elif thing.kind == "sem":
            posix_ipc.unlink_semaphore(thing.name)
        elif thing.kind == "mq":
            posix_ipc.unlink_message_queue(thing.name)
        elif os.lstat(thing.name).st_size == 0:  # FIFOs and lock files; never anybody's data
            os.unlink(thing.name)
