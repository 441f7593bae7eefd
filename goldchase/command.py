"""How the games' commands end: with an exit status, and any error as one line."""

import errno
import sys
from collections.abc import Callable
from contextlib import suppress

from goldchase.errors import Refused
from goldchase.terminal import signals
from goldchase.terminal.text import harmless


def complain(prog: str, message: object) -> None:
    """Print an error as one harmless line."""
    print(f"{prog}: {harmless(str(message))}", file=sys.stderr)


def run(prog: str, command: Callable[[], int]) -> int:
    """Run `command` and return its exit status. Any error becomes one line, and status 1."""
    try:
        if sys.stdout:
            sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
        status = command()
        if sys.stdout:
            sys.stdout.flush()
        return status
    except signals.Quit:
        return 0
    except KeyboardInterrupt:
        return 130
    except Refused as refusal:
        complain(prog, refusal)
    except ImportError as error:
        complain(prog, f"cannot load {error.name or 'a module'}; install again")
    except OSError as error:
        with suppress(OSError, AttributeError):  # Or Python tries the write again as it exits.
            sys.stdout.close()
        if not isinstance(error, BrokenPipeError):
            complain(prog, _explain(error))
    except Exception as error:  # Most likely from a Map of the user's own.
        import traceback

        frame = traceback.extract_tb(error.__traceback__)[-1]
        complain(prog, f"{error!r} at {frame.filename}, line {frame.lineno}")
    return 1


def _explain(error: OSError) -> str:
    if error.errno == errno.EMFILE:
        return "too many files are open; close some, or allow more with ulimit -n"
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else f"cannot go on: {cause}"
