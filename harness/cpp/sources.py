"""Reading a submission: which files are the game, and what its Makefile and text give away."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from harness.failure import Failure

UNITS = {".cpp", ".cc", ".cxx", ".c++", ".C"}
HEADERS = {".h", ".hpp", ".hh", ".hxx", ".inc", ".ipp", ".tpp"}
MAKEFILES = {"makefile", "gnumakefile", "cmakelists.txt"}
GIVEN = {"Map", "Screen"}
MOST_FILES, MOST_BYTES = 500, 8 << 20
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*")', re.DOTALL)


@dataclass
class Sources:
    files: dict[PurePosixPath, bytes]

    @classmethod
    def read(cls, folder: Path) -> "Sources":
        """Sources, headers and Makefiles only, so that stale objects and libraries play no part."""
        files: dict[PurePosixPath, bytes] = {}
        room = MOST_BYTES
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(f for f in folders if not f.startswith((".", "__MACOSX", "CMakeF")))
            for path in (Path(parent, name) for name in sorted(names) if name[0] != "."):
                wanted = path.suffix in UNITS | HEADERS or path.name.lower() in MAKEFILES
                if not wanted or not path.is_file():
                    continue
                room -= path.stat().st_size
                if room < 0 or len(files) == MOST_FILES:
                    limit = f"{MOST_FILES} files or {MOST_BYTES >> 20} MB"
                    raise Failure(f"The folder holds more than {limit} of source.")
                files[PurePosixPath(path.relative_to(folder))] = path.read_bytes()
        return cls(files)

    def code(self, path: PurePosixPath) -> str:
        """A file's text without its comments."""
        return COMMENT_OR_STRING.sub(
            lambda found: found[1] or " ", self.files[path].decode("latin-1")
        )

    def units(self) -> list[PurePosixPath]:
        return [path for path in self.files if path.suffix in UNITS and path.stem not in GIVEN]

    def makefile(self, path: PurePosixPath) -> str:
        """The text of the Makefile nearest above this file."""
        for folder in path.parents:
            for other, content in self.files.items():
                if other.parent == folder and other.name.lower() in MAKEFILES:
                    return re.sub("#.*", "", content.decode("latin-1"))
        return ""

    def _in_makefile(self, path: PurePosixPath) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(path.stem)}\.(c|C|o\b)", self.makefile(path)))

    def mains(self) -> list[PurePosixPath]:
        """The files with a main, likeliest to be the game first."""

        def promise(path: PurePosixPath) -> tuple[int, bool, bool, int]:
            code = self.code(path)
            has_map, has_ipc = bool(re.search(r"\bMap\b", code)), "shm_open" in code
            listed = self._in_makefile(path)
            return 2 * listed + has_map + 2 * (has_map and has_ipc), listed, has_ipc, len(code)

        found = [path for path in self.units() if re.search(r"\bmain\s*\(", self.code(path))]
        return sorted(found, key=promise, reverse=True)

    def helpers(self, main: PurePosixPath) -> list[PurePosixPath]:
        """The files without a main, those likeliest to belong with this one first."""
        mains = self.mains()
        others = [path for path in self.units() if path not in mains]
        return sorted(others, key=lambda p: (p.parent != main.parent, not self._in_makefile(p)))

    def flags(self, main: PurePosixPath) -> list[str]:
        """The Makefile's standard and macros."""
        found = re.findall(
            r"(?<!\S)(-std=(?:c|gnu)\+\+\w+|-D\w+(?:=\w+)?)(?!\S)", self.makefile(main)
        )
        return list(dict.fromkeys(found))

    def map_names(self, paths: list[PurePosixPath]) -> set[str]:
        """Relative names of text files in the code, any of which may be where it seeks its map."""
        text = "".join(map(self.code, paths))
        return set(
            re.findall(r'"(?:\./)?((?:[\w-]{1,60}/){0,2}[\w-]{1,60}\.(?:txt|map))"', text, re.A)
        )
