"""Grading many C++ submissions, with each grade given as soon as it is known."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from harness.cpp import submission
from harness.cpp.toolchain import Toolchain, find_compiler
from harness.driver import machine
from harness.driver.direct import NoSandbox, remove_folder
from harness.driver.game import Game, Settings
from harness.driver.machine import MachineError
from harness.driver.sandbox import Sandbox, destroy_spare
from harness.driver.signals import uninterrupted
from harness.grading import scheduler
from harness.grading.plan import Plan
from harness.grading.results import Grade
from harness.spec.failure import Refusal

COMPILER_MEGABYTES = 512  # The compiler needs this much, however little a player may have.


class Source(NamedTuple):
    name: str  # for the reports
    path: str  # a folder, or the main file in one
    repeat: Sequence[str]  # the command that grades it again, less its --checks


def grade_sources(
    sources: Iterable[Source],
    plan: Plan,
    *,
    jobs: int,
    no_sandbox: NoSandbox | None = None,
    private: Iterable[str | Path] = (),
    on_progress: Callable[[int], None] | None = None,
    on_finish: Callable[[scheduler.Entry], None] | None = None,
) -> Generator[tuple[Source, Grade]]:
    """Yield each source with its grade, in the order in which they finish.

    A source is taken only when a worker is free, and nothing of it is kept once it is yielded. No
    game sees the `private` files and folders, wherever they lie. `on_progress` is told the number
    of checks done so far. Raises Refusal if this machine cannot grade at all.
    """
    waiting = iter(sources)
    # Sources that are known beforehand are all hidden from each other, so a list is read whole.
    ahead = list(islice(waiting, None if isinstance(sources, Sequence) else 1))
    if not ahead:
        return
    in_hand: dict[scheduler.Entry, tuple[Source, Path]] = {}
    private = [*private, *plan.loaded_files, *(source.path for source in ahead)]
    with open_toolchain(plan.settings, no_sandbox, private) as (toolchain, scratch):

        def entries() -> Iterator[scheduler.Entry]:
            for number, source in enumerate(chain(ahead, waiting)):
                folder = scratch / str(number)
                prepare = partial(_prepare, source.path, toolchain, folder, plan.settings)
                entry = scheduler.Entry(source.name, prepare, list(source.repeat))
                in_hand[entry] = source, folder
                yield entry

        with closing(scheduler.run(entries(), plan, jobs, on_progress)) as finished:
            for entry in finished:
                source, folder = in_hand.pop(entry)
                remove_folder(folder)
                if on_finish:
                    on_finish(entry)
                yield source, entry.grade(plan)


def _prepare(source: str, toolchain: Toolchain, folder: Path, settings: Settings) -> Game:
    remove_folder(folder)  # An earlier attempt may have met a shortage.
    game = submission.prepare(source, toolchain, folder, settings)
    if game.build_failure:
        machine.require_space(folder.parent)
    return game


@contextmanager
def open_toolchain(
    settings: Settings, no_sandbox: NoSandbox | None, private: Iterable[str | Path]
) -> Iterator[tuple[Toolchain, Path]]:
    """The means to build submissions, and a scratch folder for them that is removed afterwards."""
    compiler, hidden = find_compiler(), list(map(Path, private))
    with ExitStack() as undo:
        umask = os.umask(0o022)  # A game that runs as another user must be able to read the kit.
        try:
            machine.require_limits(max(settings.megabytes, COMPILER_MEGABYTES))
            machine.require_space(Path(tempfile.gettempdir()))
            with uninterrupted():
                scratch = undo.enter_context(_scratch_folder())
            undo.callback(destroy_spare)
            machine.require_execution(scratch)
            if no_sandbox:
                machine.require_space_to_play()
                scratch.chmod(0o711 if no_sandbox.user else 0o700)
            confinement = no_sandbox or Sandbox(scratch, compiler, hidden)
            toolchain = Toolchain(scratch, confinement, hidden)
        except MachineError as error:
            raise Refusal(str(error)) from None
        finally:
            os.umask(umask)
        yield toolchain, scratch


@contextmanager
def _scratch_folder() -> Iterator[Path]:
    """A folder that is removed even if the harness is killed: a shell waits to see it go."""
    folder = Path(tempfile.mkdtemp(prefix="goldchase-harness-")).resolve()
    argv = ["/bin/sh", "-c", 'read -r nothing; rm -rf "$0"', str(folder)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        argv, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ) as janitor:
        try:
            yield folder
        finally:
            with uninterrupted():
                remove_folder(folder)
                janitor.kill()
