"""Running the compiler and other tools on a submission, confined as the game itself will be."""

import os
import re
import secrets
import shutil
import stat
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.driver import machine
from harness.driver.clock import LONGEST_LAP, Stopwatch
from harness.driver.direct import Direct, NoSandbox
from harness.driver.host import MOST_PROCESSES, PLAIN_ENVIRONMENT, Host
from harness.driver.machine import MachineError, Shortage
from harness.driver.sandbox import Sandbox
from harness.driver.signals import uninterrupted
from harness.spec.failure import Hang

Confinement = Sandbox | NoSandbox
OUTPUT_SIZE = 1 << 18
# A tool's words for what the machine lacks. A line of quoted source is indented, and never counts.
LACK = re.compile(
    r"^(?! |\d+ \||.*#\s*error).*(No space left on device|Disk quota exceeded|Too many open files"
    r"|Resource temporarily unavailable|Killed signal terminated|cannot execute '"
    r"|output file .*: Permission denied)",
    re.MULTILINE,
)


class Finished(NamedTuple):
    status: int
    output: str  # the start of it


def run(
    argv: Sequence[str],
    folder: Path,
    confinement: Confinement,
    *,
    readable: Iterable[Path] = (),
    environment: Mapping[str, str] = {},
    seconds: float = 120,
    megabytes: int = 2048,
) -> Finished:
    """Run a tool in `folder`, the only place where it may write.

    Raises Hang if it takes too long, and MachineError if it fails through no fault of its input.
    """
    if not (found := shutil.which(argv[0])):
        raise MachineError(f"cannot run {argv[0]}: no such program, or not executable")
    program = Path(os.path.abspath(found))
    path = f"{program.parent}:{PLAIN_ENVIRONMENT['PATH']}"
    environment = {"PATH": path, "LC_ALL": "C", "TMPDIR": str(folder), **environment}
    host: Host | None = None
    try:
        with uninterrupted():
            if isinstance(confinement, Sandbox):
                host = confinement.for_tool(program, folder, readable, megabytes)
            else:
                host = Direct("t" + secrets.token_hex(6), megabytes, confinement, folder)
            child = host.start([str(program), *argv[1:]], environment)
        stopwatch = Stopwatch()
        while not child.wait(LONGEST_LAP):
            stopwatch.lap(processes := host.processes())
            if sum(bool(process.threads()) for process in processes) > MOST_PROCESSES:
                raise Hang(f"The build started more than {MOST_PROCESSES} processes at once.")
            if stopwatch.seconds > seconds:
                raise Hang(f"The compiler was still running after {seconds:g} s.")
        finished = Finished(child.status or 0, child.output(OUTPUT_SIZE, first=True))
    finally:
        if host:
            with uninterrupted():
                host.close(set())
                _remove_traps(folder)
    if finished.status:
        machine.require_space(folder)
        if lack := LACK.search(finished.output):
            raise Shortage(f"{program.name} could not do its work: {lack[0][-200:]}")
    return finished


def _remove_traps(folder: Path) -> None:
    """Remove FIFOs, and links that lead out of the folder, since the harness will read in it."""
    top = folder.resolve()
    for parent, folders, files in os.walk(top):
        for path in (os.path.join(parent, name) for name in [*folders, *files]):
            mode = os.lstat(path).st_mode
            leads_out = stat.S_ISLNK(mode) and not Path(os.path.realpath(path)).is_relative_to(top)
            if leads_out or stat.S_ISFIFO(mode):
                os.unlink(path)
