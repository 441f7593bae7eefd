import re
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

_POSIX_ONLY = re.compile(
    r"^(import|from) (fcntl|posix_ipc|tests\.support\.(puppet|pty))\b", re.MULTILINE
)


def pytest_ignore_collect(collection_path):
    """Leave out the modules that this system cannot import."""
    if not collection_path.match("test_*.py"):
        return None
    if sys.platform == "win32":
        return bool(_POSIX_ONLY.search(collection_path.read_text("utf-8"))) or None
    return collection_path.match("systems/test_windows_*.py") or None
