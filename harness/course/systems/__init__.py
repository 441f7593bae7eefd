"""The course systems: how each one names the files in its download, and lays out its gradebook.

To add one, copy `moodle.py`, change its pattern and its `read_export`, and list it in `SYSTEMS`.
Then add a row to docs/course.md, and cases to test_downloads.py and test_gradebooks.py.
"""

from harness.course.systems.base import System
from harness.course.systems.blackboard import Blackboard
from harness.course.systems.canvas import Canvas
from harness.course.systems.moodle import Moodle

# A download belongs to the system that recognises most of its names, or on a tie to the last.
# An export belongs to the first system that recognises it.
SYSTEMS: list[System] = [Canvas(), Blackboard(), Moodle()]
