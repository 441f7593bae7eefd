import sys

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")

if sys.platform == "win32":  # These need fork, signals or a pseudo-terminal.
    collect_ignore = [
        *(f"game/test_{name}.py" for name in ("deaths", "races", "screen")),
        "mastermind/test_screen_pty.py",
        "systems/test_dying_host.py",
        "systems/test_macos.py",
    ]
else:
    collect_ignore_glob = ["systems/test_windows_*.py"]
