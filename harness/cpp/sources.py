"""Reading a submission, and telling which of its files is the game."""

import json
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from harness.spec.failure import Failure

UNITS = {".cpp", ".cc", ".cxx", ".c++", ".cp", ".c"}
HEADERS = {".h", ".hpp", ".hh", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tpp", ".tcc"}
GIVEN = {"Map", "Screen"}  # the course's files
MAKEFILE = re.compile(r"(gnu)?makefile(\.\w+)?|.*\.ma?k|cmakelists\.txt", re.IGNORECASE)
MOST_FILES, MOST_BYTES = 500, 8 << 20  # of source, and as much again of other files
MOST_ENTRIES, DEEPEST_FOLDER = 20_000, 30
SKIPPED_FOLDERS = (".", "__MACOSX", "CMakeFiles")

STRING = r'"((?:\\.|[^"\\\n])*+)"?'
COMMENT_OR_LITERAL = re.compile(
    r"//[^\n]*|/\*.*?(?:\*/|\Z)"
    rf"""|(\bR"(\w*)\(.*?(?:\)\2"|\Z)|{STRING}|'(?:\\.|[^'\\\n])')""",
    re.DOTALL,
)
INCLUDE = re.compile(r'#\s*include\s*["<]([^">\n]+)')
MAIN = re.compile(r"\bmain\s*\(([^(){};]*)\)\s*(?:try|noexcept|->\s*int)?\s*\{")
GIVEN_METHOD = re.compile(r"\b(?:Map::drawMap|Screen::getKey)\s*\(\s*\w*\s*\)\s*\{")
COPY_NAME = re.compile(
    r"copy|back_?up|conflict|\(\d+\)"
    r"|(?<![a-z])(old(er)?|bak|orig(inal)?|te?mp)((?![a-z])|game|gold|main|code|file|test|ver)",
    re.IGNORECASE,
)


def is_unit(path: PurePosixPath) -> bool:
    return path.suffix.lower() in UNITS


def is_header(path: PurePosixPath) -> bool:
    return path.suffix.lower() in HEADERS


def is_makefile(path: PurePosixPath) -> bool:
    return bool(MAKEFILE.fullmatch(path.name))


def looks_like_a_copy(path: PurePosixPath) -> bool:
    return bool(COPY_NAME.search(str(path)))


@dataclass
class Sources:
    """A submission's files, by their paths within it."""

    files: dict[PurePosixPath, bytes]
    links_outside: list[PurePosixPath] = field(default_factory=list)  # and so left unread

    def __post_init__(self) -> None:
        # Each of these is asked again and again, and reads whole files.
        self.code = cache(self._code)
        self.has_main = cache(self._has_main)
        self.is_given = cache(self._is_given)
        self.program = cache(self._program)
        self.makefile_text = cache(self._makefile_text)

    @classmethod
    def read(cls, folder: Path, private: Collection[str] = ()) -> "Sources":
        """Every source, header and Makefile, and as many other files as the limits allow.

        `private` holds the real paths of files and folders that are not the student's to see.
        """
        sources = cls({})
        top = folder.resolve()
        texts, others = [], []
        for count, (name, path) in enumerate(sources._walk(PurePosixPath(), [top], private)):
            if count == MOST_ENTRIES:
                raise Failure(f"The folder holds more than {MOST_ENTRIES} files.")
            if is_unit(name) or is_header(name) or is_makefile(name):
                texts.append((path.stat().st_size, name, path))
            elif name.suffix != ".gch" and os.access(path, os.R_OK):
                others.append((path.stat().st_size, name, path))
        if len(texts) > MOST_FILES or sum(size for size, _, _ in texts) > MOST_BYTES:
            limit = f"{MOST_FILES} files or {MOST_BYTES >> 20} MB"
            raise Failure(f"The folder holds more than {limit} of source.")
        for _, name, path in texts:
            sources.files[name] = plain_text(path.read_bytes())
        room = MOST_BYTES
        for size, name, path in sorted(others)[:MOST_FILES]:
            if (room := room - size) >= 0:
                sources.files[name] = path.read_bytes()
        return sources

    def _walk(
        self, within: PurePosixPath, above: list[Path], private: Collection[str]
    ) -> Iterator[tuple[PurePosixPath, Path]]:
        """Ordinary files. Links are followed only within the top folder, and never in a circle."""
        for entry in sorted(above[-1].iterdir()):
            name, path = within / entry.name, Path(os.path.realpath(entry))
            is_private = any(str(each) in private for each in [path, *path.parents])
            if is_private or entry.name.startswith(SKIPPED_FOLDERS):
                continue
            if not path.is_relative_to(above[0]):
                self.links_outside.append(name)
            elif path.is_file():
                yield name, path
            elif path.is_dir() and path not in above and len(above) < DEEPEST_FOLDER:
                yield from self._walk(name, [*above, path], private)

    def write(self, folder: Path) -> None:
        for path, content in self.files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
            if content.startswith(b"#!"):
                (folder / path).chmod(0o755)

    def _code(self, path: PurePosixPath) -> str:
        """A file's text without its comments. Every line keeps its number."""
        return COMMENT_OR_LITERAL.sub(
            lambda found: found[1] or " " + "\n" * found[0].count("\n"),
            self.files[path].decode("latin-1"),
        )

    def _has_main(self, path: PurePosixPath) -> bool:
        return bool(MAIN.search(self.code(path)))

    def _is_given(self, path: PurePosixPath) -> bool:
        """Whether this is the course's Map or Screen, under whatever name."""
        code = self.code(path)
        return not self.has_main(path) and (path.stem in GIVEN or bool(GIVEN_METHOD.search(code)))

    def units(self) -> list[PurePosixPath]:
        return [path for path in self.files if is_unit(path)]

    def helpers(self, main: PurePosixPath) -> list[PurePosixPath]:
        """The student's files without a main, those likeliest to belong with this one first."""
        others = [p for p in self.units() if not self.has_main(p) and not self.is_given(p)]
        return self.nearest_first([path for path in others if path != main], main)

    def nearest_first(self, paths: list[PurePosixPath], main: PurePosixPath) -> list[PurePosixPath]:
        def distance(path: PurePosixPath) -> tuple[int, ...]:
            apart = len(set(path.parents) ^ set(main.parents))
            return apart, not self._in_makefile(path), looks_like_a_copy(path)

        return sorted(paths, key=distance)

    def makefiles(self, main: PurePosixPath) -> list[PurePosixPath]:
        """Those above this file come first, the nearest first of all, as make would choose."""

        def distance(path: PurePosixPath) -> tuple[object, ...]:
            usual = ["GNUmakefile", "makefile", "Makefile", path.name].index(path.name)
            return path.parent not in main.parents, -len(path.parts), usual

        return sorted(filter(is_makefile, self.files), key=distance)

    def _makefile_text(self, path: PurePosixPath) -> str:
        """The text of the Makefile nearest to this file, without its comments."""
        nearest = self.makefiles(path)[:1]
        return "".join(re.sub("#.*", "", self.files[each].decode("latin-1")) for each in nearest)

    def _in_makefile(self, path: PurePosixPath) -> bool:
        named = rf"(?<![\w-]){re.escape(path.stem)}\.(c|C|o\b)"
        return bool(re.search(named, self.makefile_text(path)))

    def merit(self, main: PurePosixPath) -> tuple[int, ...]:
        """How much this file looks like the game, and not like a demo, a daemon or a backup."""
        code = self.program(main)
        has_map = bool(re.search(r"\bMap\b", code))
        has_ipc = bool(re.search(r"\bshm(_open|get)\b", code))
        listed = self._in_makefile(main)
        points = 2 * listed + has_map + 3 * (has_map and has_ipc)
        return points, listed, has_ipc, not looks_like_a_copy(main)

    def mains(self) -> list[PurePosixPath]:
        """The files with a main, likeliest to be the game first."""
        mains = [path for path in self.units() if self.has_main(path)]
        # A main may also come from a header or a macro.
        mains = mains or [p for p in self.units() if re.search(r"\bmain\b", self.program(p))]
        return sorted(
            mains, key=lambda p: (self.merit(p), -len(p.parts), len(self.program(p))), reverse=True
        )

    def _program(self, main: PurePosixPath) -> str:
        """The code of this file, of those it includes, and of the sources named after those."""
        others = [p for p in self.files if is_header(p) or (is_unit(p) and not self.has_main(p))]
        others = [path for path in others if not self.is_given(path)]
        texts = [self.code(main)]
        for text in texts:
            stems = {PurePosixPath(name).stem for name in INCLUDE.findall(text)}
            texts += [self.code(path) for path in others if path.stem in stems]
            others = [path for path in others if path.stem not in stems]
        return "\n".join(texts)


def plain_text(content: bytes) -> bytes:
    """UTF-16 and byte order marks become plain UTF-8, and every kind of line end a newline."""
    if (encoding := json.detect_encoding(content)) != "utf-8":
        content = content.decode(encoding, "replace").encode()
    return re.sub(rb"\r\n?", b"\n", content)
