"""The course's Map and Screen as a submission has them, and how the kit takes their place.

There are three cases.

- The headers are the course's. The game is compiled with them, and linked with the kit's methods.
- The student has added to that Map. Their Map.cpp is built too, on the shim's Screen.
- It is some other Map. Its class is cut out of the header, and the kit's put in.
"""

import re
from pathlib import Path, PurePosixPath

from harness.cpp import KIT
from harness.cpp.sources import GIVEN, Sources, is_header

CLASS = re.compile(r"\bclass\s+(Map|Screen)\s*(?::[\w\s:,]*)?\{")
# Every word in the two classes, over the versions that the course has handed out.
COURSE_WORDS = frozenset(
    re.findall(
        r"\w+",
        """class public private const unsigned char int void std string pair vector enum operator
        Map mapmem l w drawMap postNotice msg getKey getPlayer PlayerMask getMessage
        num_player_bits ch y x theMap mapHeight mapWidth
        Screen screenHeight screenWidth WINDOW innerWindow PANEL panel _getScreenSize
        _two_second_error errstr colorSchemes c_gold 1 c_error c_overlap h panelRefresh plot chtype
        attr A_NORMAL notice getText getOrdinal title nums""",
    )
)


def find_class(code: str) -> tuple[int, int] | None:
    """Where the definition of Map or Screen starts and ends in this code."""
    if not (found := CLASS.search(code)):
        return None
    depth = 1
    for brace in re.compile(r"\{|\}\s*;?").finditer(code, found.end()):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return found.start(), brace.end()
    return found.start(), len(code)


def words_of_class(code: str) -> set[str]:
    start, end = find_class(code) or (0, 0)
    return set(re.findall(r"\w+", code[start:end]))


def headers(sources: Sources, main: PurePosixPath) -> list[PurePosixPath]:
    """Those that declare the course's classes, nearest to the game first."""

    def declares(path: PurePosixPath) -> bool:
        return path.stem in GIVEN or "getKey" in words_of_class(sources.code(path))

    return sources.nearest_first([p for p in sources.files if is_header(p) and declares(p)], main)


def own_header(sources: Sources, main: PurePosixPath) -> PurePosixPath | None:
    """The game's Map.h, if it has the members of the course's; or `main`, if all is pasted in."""
    if re.search(r"\bScreen\s+theMap\s*;", sources.code(main)):
        return main
    for path in headers(sources, main):
        if "Map" in (words := words_of_class(sources.code(path))):
            return path if {"theMap", "mapmem"} <= words else None
    return None


def has_additions(sources: Sources, header: PurePosixPath) -> bool:
    return not words_of_class(sources.code(header)) <= COURSE_WORDS


def replace_headers(sources: Sources, main: PurePosixPath, copy: Path) -> None:
    """Put in the kit's classes. All else in the headers stays, since the game may lean on it."""
    for path in headers(sources, main):
        code = sources.code(path)
        while span := find_class(code):
            start, end = span
            code = code[:start] + "\n" * code.count("\n", start, end) + code[end:]
        (copy / path).write_text(f'#include "{KIT / "Map.h"}"\n#line 1\n{code}', "latin-1")
