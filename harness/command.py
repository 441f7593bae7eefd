"""What the harness's commands share: the refusal on Windows, signals, and one-line errors.

Most of the harness cannot be imported on Windows, so an entry point imports its work inside the
function that it gives to `run`.
"""

import io
import signal
import sys
import traceback
from collections.abc import Callable

from harness.spec.failure import Refusal
from harness.spec.text import printable

WINDOWS = "the harness needs fork, which Windows lacks; run it under WSL 2 (wsl --install)"


def run(program: str, work: Callable[[], int], *, if_stopped: str = "no report was written") -> int:
    """Do the work, and return the command's exit status."""
    if sys.platform == "win32":
        return _complain(program, WINDOWS, 2)
    from harness.driver.signals import Interrupted, stop_on_signals

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # While it is ignored, no child can be awaited.
    try:
        stop_on_signals()
        return work()
    except (Refusal, OSError) as error:
        return _complain(program, str(error), 2)
    except Interrupted as interruption:
        return _complain(program, f"interrupted; {if_stopped}", 128 + interruption.args[0])
    except Exception:  # Python's own status would be 1, which says that a game failed.
        traceback.print_exc()
        return 2


def _complain(program: str, message: str, status: int) -> int:
    print(f"{program}: {' '.join(printable(message).splitlines())}", file=sys.stderr)
    return status
