import os
import re
import signal
import sys
import uuid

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
    r"^(import|from) (fcntl|posix_ipc|tests\.support\.(puppet|pty)|tests\.\S+_pty)\b", re.MULTILINE
)


def pytest_ignore_collect(collection_path):
    """Leave out the modules that this system cannot import."""
    if not collection_path.match("test_*.py"):
        return None
    if sys.platform == "win32":
        return bool(_POSIX_ONLY.search(collection_path.read_text("utf-8"))) or None
    return collection_path.match("systems/test_windows_*.py") or None


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are processors, since a test often waits for a game."""
    return len(os.sched_getaffinity(0)) + 1 if sys.platform == "linux" else None


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """Each test has a data folder of its own in place of the user's. It is not made until used."""
    folder = tmp_path_factory.getbasetemp() / f"data-{uuid.uuid4().hex}"
    for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture(scope="session", autouse=True)
def cache_folder(tmp_path_factory):
    """The tests share one cache in place of the user's, so that the kit is not built for each."""
    folder = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        folder = folder.parent  # This one belongs to the whole run.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        yield
