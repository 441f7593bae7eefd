import re
import subprocess
import sys

# Windows has neither of these modules.
LIKE_WINDOWS = """
import runpy, sys
sys.platform = "win32"
sys.modules["fcntl"] = sys.modules["posix_ipc"] = None
runpy.run_module("harness", run_name="__main__")
"""


def test_on_windows_it_points_to_wsl():
    done = subprocess.run([sys.executable, "-c", LIKE_WINDOWS], capture_output=True, text=True)
    assert done.returncode == 2
    assert re.fullmatch(r"goldchase-harness: .*needs fork.*WSL 2.*\n", done.stderr)
