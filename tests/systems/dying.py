"""A TestMap whose process is killed on calling the function that DIE_AT names.

The trap is set from the start; or, if the name follows a `+`, once the key Ctrl-A has been read.
"""

import os
import sys

from goldchase.render import test_map

_AT = os.environ["DIE_AT"]


def _trap(frame, *_):
    if frame.f_code.co_name == _AT.lstrip("+"):
        os.kill(os.getpid(), 9)


class TestMap(test_map.TestMap):
    def getKey(self):
        if (key := super().getKey()) == "\x01":
            sys.settrace(_trap)
        return key


if not _AT.startswith("+"):
    sys.settrace(_trap)
