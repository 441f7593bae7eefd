"""Reading a submission: which files are the game, and what its Makefile and text give away."""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from harness.spec.failure import Failure

UNITS = {".cpp", ".cc", ".cxx", ".c++", ".C", ".c"}
HEADERS = {".h", ".hpp", ".hh", ".hxx", ".inc", ".ipp", ".tpp"}
MAKEFILES = {"makefile", "gnumakefile", "cmakelists.txt"}
GIVEN = {"Map", "Screen"}
MOST_FILES, MOST_BYTES = 500, 8 << 20
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:\\.|[^"\\\n])*")', re.DOTALL)
INCLUDE = re.compile(r'#\s*include\s*["<]([^">\n]+)')
FLAG = re.compile(r"(?<!\S)(-std=(?:c|gnu)\+\+\w+|-D\w+(?:=\w+)?|-fpermissive)(?!\S)")
# At most one folder up, which is still within a room's scratch folder.
TEXT_FILE = re.compile(r'"(?:\./)?((?:\.\./)?(?:[\w-]{1,60}/){0,2}[\w-]{1,60}\.(?:txt|map))"', re.A)


def _raise(error: OSError) -> None:
    raise error


@dataclass
class Sources:
    files: dict[PurePosixPath, bytes]

    @classmethod
    def read(cls, folder: Path) -> "Sources":
        """Sources, headers and Makefiles only, so that stale objects and libraries play no part."""
        files: dict[PurePosixPath, bytes] = {}
        room = MOST_BYTES
        for parent, folders, names in os.walk(folder, onerror=_raise):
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

        def promise(path: PurePosixPath) -> tuple[int, ...]:
            code = self._program(path)
            has_map, has_ipc = bool(re.search(r"\bMap\b", code)), "shm_open" in code
            listed = self._in_makefile(path)
            points = 2 * listed + has_map + 3 * (has_map and has_ipc)
            return points, listed, has_ipc, -len(path.parts), len(code)  # backups lie deeper

        return sorted(filter(self._has_main, self.units()), key=promise, reverse=True)

    def _has_main(self, path: PurePosixPath) -> bool:
        return bool(re.search(r"\bmain\s*\(", self.code(path)))

    def _program(self, main: PurePosixPath) -> str:
        """The code of this file, of those it includes, and of the sources named after those."""
        others = [path for path in self.files if path.stem not in GIVEN]
        texts = [self.code(main)]
        for text in texts:
            stems = {PurePosixPath(name).stem for name in INCLUDE.findall(text)}
            texts += [self.code(p) for p in others if p.stem in stems and not self._has_main(p)]
            others = [path for path in others if path.stem not in stems]
        return "\n".join(texts)

    def reads_arguments(self, main: PurePosixPath) -> bool:
        """Whether any of main's parameters is named a second time."""
        code = self.code(main)
        parameters = "".join(re.findall(r"\bmain\s*\(([^)]*,[^)]*)", code)[:1])
        names = set(re.findall(r"\w+", parameters)) - {"int", "char", "const"}
        return any(len(re.findall(rf"\b{name}\b", code)) > 1 for name in names)

    def helpers(self, main: PurePosixPath) -> list[PurePosixPath]:
        """The files without a main, those likeliest to belong with this one first."""
        others = [path for path in self.units() if not self._has_main(path)]
        return sorted(others, key=lambda p: (p.parent != main.parent, not self._in_makefile(p)))

    def flags(self, main: PurePosixPath) -> list[str]:
        """The Makefile's options that decide what the code means."""
        # An option may touch the = of the variable that it is assigned to.
        makefile = re.sub(r"(?m)^\w+\s*[:+?]?=", "", self.makefile(main))
        return list(dict.fromkeys(FLAG.findall(makefile)))

    def map_names(self, main: PurePosixPath) -> set[str]:
        """Relative names of text files in the code, any of which may be where it seeks its map."""
        return set(
            TEXT_FILE.findall("".join([self._program(main), *map(self.code, self.helpers(main))]))
        )
