"""The modules whose Unix-only parts the harness uses.

On Windows they are placeholders, so that the package imports and type-checks there and the command
can explain itself.
"""

import sys
from typing import Any

__all__ = ["fcntl", "multiprocessing", "os", "posix_ipc", "resource", "select", "signal"]

if sys.platform == "win32":
    fcntl: Any = None
    multiprocessing: Any = None
    os: Any = None
    posix_ipc: Any = None
    resource: Any = None
    select: Any = None
    signal: Any = None
else:
    import fcntl
    import multiprocessing
    import os
    import resource
    import select
    import signal

    import posix_ipc
