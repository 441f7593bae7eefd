"""From a folder of C++ sources to a game that the checks can start.

`submission.prepare` goes through these steps:

    sources     reads the folder, and finds the game in it
    makefile    learns how the student builds it; `recipe` guesses where there is no Makefile
    build       tries each recipe in turn
    workspace   compiles and links one, with `toolchain` and `precompiled`
    course_map  puts the kit in place of the course's Map and Screen
    startup     finds the arguments, answers and files that the game needs

`kit/` is the TestMap that a game links in place of the course's curses Map. `shim/` stands between
the game and the C library, to report its locks and to make it repeatable.
"""

from pathlib import Path

KIT = Path(__file__).parent / "kit"
SHIM = Path(__file__).parent / "shim"
