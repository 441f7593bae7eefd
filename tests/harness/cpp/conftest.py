import pytest

from harness import Settings
from harness.cpp import submission
from tests.harness.cpp.support import write


@pytest.fixture
def build(toolchain, tmp_path):
    """Hand in these files. Returns the game."""

    def build(files, main=""):
        source = write(tmp_path / "hand in", files) / main
        return submission.prepare(str(source), toolchain, tmp_path / "out", Settings(timeout=20))

    return build
