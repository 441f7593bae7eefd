import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

if sys.platform == "win32":
    # There the harness does nothing but say that it needs WSL 2.
    collect_ignore = [p for p in Path(__file__).parent.iterdir() if p.name != "test_windows.py"]
else:
    from harness import Settings
    from harness.cpp import submission
    from harness.grading.batch import open_toolchain
    from harness.spec.failure import Refusal


def pytest_configure(config):
    # The other thread is pytest-xdist's, and the forked child touches nothing of it.
    config.addinivalue_line("filterwarnings", "ignore:This process .* is multi-threaded")


@pytest.fixture(scope="session")
def toolchain():
    """The compiler, in the sandbox."""
    with ExitStack() as stack:
        try:
            toolchain, _ = stack.enter_context(open_toolchain(Settings(), None, []))
        except Refusal as refusal:
            if os.environ.get("GOLDCHASE_NEEDS_SANDBOX"):
                raise
            pytest.skip(str(refusal))
        yield toolchain


@pytest.fixture(scope="session")
def reference(toolchain, tmp_path_factory):
    """The correct C++ game, built once."""
    source = str(Path(__file__).parent / "reference")
    game = submission.prepare(source, toolchain, tmp_path_factory.mktemp("reference"), Settings())
    assert not game.build_failure, game.build_failure
    return game
