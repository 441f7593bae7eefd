"""System V objects outside a sandbox. They have no names, so a game does not report them."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from harness.driver.rights import LIBC

IPC_RMID, GETPID = 0, 11


def listed() -> dict[tuple[str, int], dict[str, str]]:
    """Each object's row of /proc/sysvipc, by its kind and number. Empty where there is no /proc."""
    found: dict[tuple[str, int], dict[str, str]] = {}
    for kind in ("shm", "sem", "msg"):
        with suppress(FileNotFoundError):
            headings, *rows = map(str.split, Path("/proc/sysvipc", kind).read_text().splitlines())
            found |= {(kind, int(row[1])): dict(zip(headings, row, strict=True)) for row in rows}
    return found


def remove_new(older: Collection[tuple[str, int]], pids: Collection[int]) -> None:
    """Remove the objects that are new, and that one of these processes made or was last to use."""
    for (kind, number), row in listed().items():
        if (kind, number) in older:
            continue
        if kind == "shm" and int(row["cpid"]) in pids:
            LIBC.shmctl(number, IPC_RMID, None)
        elif kind == "sem" and LIBC.semctl(number, 0, GETPID) in pids:
            LIBC.semctl(number, 0, IPC_RMID)
        elif kind == "msg" and (int(row["lspid"]) in pids or int(row["lrpid"]) in pids):
            LIBC.msgctl(number, IPC_RMID, None)
