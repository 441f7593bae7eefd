"""What a game needs to start: its arguments, answers to its questions, and its files."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from harness.cpp.sources import MAIN, STRING, Sources, is_header, is_makefile, is_unit
from harness.driver.game import MAP_NAME

FILE_NAME = re.compile(r"\w[\w .()+-]{0,80}", re.ASCII)
FIFO_NAME = re.compile(r"[\w.-]*(pipe|fifo)[\w.-]*", re.IGNORECASE)
STATE_NAME = re.compile(r"(.*[_.-])?(lock|log|pids?|players?|scores?)[_.-]", re.IGNORECASE)
MAP_SUFFIXES = {".txt", ".map"}
MAP_TEXT = re.compile(rb"\s*\d+[^\n]*\n[^\n]*\*")  # the count of gold, then a row with a wall
PORT = "4242"
MOST_WORDS = 4


class Arguments(NamedTuple):
    first: str  # for the player who starts the game
    later: str
    answers: tuple[str, ...] = ()  # to the questions that it asks on standard input


NONE = Arguments("", "")
COMMONEST_FIRST = [
    Arguments("{map}", ""),
    NONE,
    Arguments("{player}", "{player}"),
    Arguments("{map}", "{map}"),
    Arguments("{index}", "{index}"),
    Arguments("{map} {player}", "{player}"),
    Arguments("{map} {player}", "{map} {player}"),
    Arguments("{player} {map}", "{player}"),
    Arguments("{player} {map}", "{player} {map}"),
    Arguments(MAP_NAME, ""),  # for a game that has no room for a whole path
    Arguments(MAP_NAME, MAP_NAME),
]
# The shim feeds rand and its like, whatever their seed. It cannot feed a hand-made generator, nor
# the engines of <random> in an optimised game.
FED_GENERATOR = re.compile(r"\b(rand|random|.rand48)\s*\(")
FED_SEED = re.compile(r"\bsrand(om|48)?\s*\([^;]{0,200};")
OTHER_CHANCE = re.compile(
    r"mt19937|_engine\b|minstd_rand|ranlux|knuth_b"
    r"|getpid\s*\(\s*\)\s*[*^%+]|[*^%+]\s*getpid|(?i:seed)[^;]{0,200}getpid"
)
READS_INPUT = re.compile(r"\b(cin|stdin|STDIN_FILENO|scanf|getchar|gets)\b|\bread\s*\(\s*0\s*,")
# Each list is given several times over. A question about the player's name takes any answer. A
# number comes first, because a game that wants one may never get past a word.
ANSWERS = [
    ("{player}", MAP_NAME),
    (MAP_NAME, "{player}"),
    ("y", MAP_NAME),
    (MAP_NAME, MAP_NAME),
    ("{index}", MAP_NAME),
]


class Startup:
    """What the code of the game in `main` gives away."""

    def __init__(self, sources: Sources, main: PurePosixPath) -> None:
        self._sources, self._main = sources, main
        self._code = "\n".join([sources.program(main), *map(sources.code, sources.helpers(main))])
        # The shim sends any path that is not found to the room's folder, so the last part will do.
        names = {text.rpartition("/")[2].rstrip(" &") for text in re.findall(STRING, self._code)}
        self.file_names = set(filter(FILE_NAME.fullmatch, names))

    def _files(self) -> dict[str, bytes]:
        """The submission's files that are not code, by name. The nearest to the game wins."""
        paths = [
            p for p in self._sources.files if not (is_unit(p) or is_header(p) or is_makefile(p))
        ]
        ordered = reversed(self._sources.nearest_first(paths, self._main))
        return {path.name: self._sources.files[path] for path in ordered}

    def map_names(self) -> set[str]:
        """The names in the code that may be where the game seeks its map."""
        files = self._files()

        def may_be_a_map(name: str) -> bool:
            if MAP_TEXT.match(files.get(name, b"").removeprefix(b"\xef\xbb\xbf")):
                return True
            is_text = PurePosixPath(name).suffix.lower() in MAP_SUFFIXES
            is_something_else = name in files or STATE_NAME.match(name)
            return is_text and ("map" in name.lower() or not is_something_else)

        return set(filter(may_be_a_map, self.file_names))

    def data_files(self) -> dict[str, bytes]:
        """The other files that the code names, such as a help text. Old programs are left out."""
        names = self.file_names - self.map_names() - {MAP_NAME}
        files = self._files().items()
        found = {name: data for name, data in files if name in names and data[:4] != b"\x7fELF"}
        if re.search(r"\b(mkfifo|mknod)", self._code):
            return found
        # A FIFO that the student made by hand, for messages from a daemon, cannot be handed in.
        return dict.fromkeys(filter(FIFO_NAME.fullmatch, names), b"") | found

    def own_map(self) -> bytes | None:
        """The map that the student played on."""
        files = self._files()
        names = [*sorted(self.map_names()), MAP_NAME, *sorted(files)]
        return next((files[name] for name in names if MAP_TEXT.match(files.get(name, b""))), None)

    def reads_arguments(self) -> bool:
        """Whether any of main's parameters is named a second time."""
        code = self._sources.program(self._main)
        if not (main := MAIN.search(code)):
            return True
        names = set(re.findall(r"\w+", main[1])) - {"int", "char", "const", "void"}
        return any(len(re.findall(rf"\b{name}\b", code)) > 1 for name in names)

    def arguments(self) -> list[Arguments]:
        """Ways to start the game, likeliest first."""
        likeliest, *others = self._command_lines()
        answers = ANSWERS if self.reads_input() else []
        return [likeliest, *(likeliest._replace(answers=each) for each in answers), *others]

    def may_deal_by_pid(self) -> bool:
        """Whether the game's pid may seed a generator that the shim does not feed."""
        code = FED_SEED.sub("", self._code)
        if "getpid" not in code:
            return False
        return not FED_GENERATOR.search(code) or bool(OTHER_CHANCE.search(code))

    def reads_input(self) -> bool:
        return bool(READS_INPUT.search(self._sources.program(self._main)))

    def _command_lines(self) -> list[Arguments]:
        if not self.reads_arguments():
            return [NONE]
        has_sockets = bool(re.search(r"\b(getaddrinfo|socket)\s*\(", self._code))
        # With sockets, an argument is mostly another machine's address.
        ways = [NONE] if has_sockets or self.map_names() else []
        ways += [*self._with_words(), *COMMONEST_FIRST]
        if has_sockets:
            ways += [Arguments(PORT, PORT), Arguments(f"{{map}} {PORT}", PORT)]
            ways += [Arguments(f"{PORT} {{map}}", PORT), Arguments("localhost", "localhost")]
        return list(dict.fromkeys(ways))

    def _with_words(self) -> Iterator[Arguments]:
        """Ways with the options and words that the code compares its arguments with."""
        for letters in re.findall(r'\bgetopt\w*\s*\([^";]*"([\w:+-]+)"', self._code)[:1]:
            for letter in re.findall(r"(\w):", letters)[:MOST_WORDS]:
                yield Arguments(f"-{letter} {{map}}", "")
        compared = re.findall(
            r'\bargv\s*\[\s*\w+\s*\]\s*\)?\s*(?:,|[=!]=)\s*"([\w-]+)"', self._code
        )
        words = [word for word in dict.fromkeys(compared) if not re.fullmatch("-*h(elp)?", word)]
        for first in words[:MOST_WORDS]:
            for later in ["", *words[:MOST_WORDS]]:
                yield Arguments(first, later)
                yield Arguments(f"{first} {{map}}", later)
