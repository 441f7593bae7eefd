import os

if hasattr(os, "fork"):
    from tests.harness.conftest import toolchain  # noqa: F401 (it skips where there is no sandbox)
else:
    collect_ignore_glob = ["test_*.py"]
