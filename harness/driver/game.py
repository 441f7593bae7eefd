"""A game under test: how to start its players, and the settings of a run."""

import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from os.path import abspath, exists, isfile
from pathlib import Path

from harness.driver.tools import Confinement
from harness.spec.board import Layout
from harness.spec.failure import Failure, Refusal
from harness.spec.script import Script

MAP_NAME = "mymap.txt"
PLACEHOLDER = re.compile(r"{(\w+)}")


@dataclass(frozen=True)
class Settings:
    seed: int = 1
    steps: int = 2000
    timeout: float = 5.0
    megabytes: int = 512
    layout: Layout | None = None
    replay: Script | None = None
    show: bool = False  # whether each step is kept, to be shown afterwards
    waived: frozenset[str] = frozenset()  # checks left out, whose rules fail no other check


@dataclass(frozen=True)
class Game:
    name: str
    first: tuple[str, ...]
    later: tuple[str, ...]
    strict: bool = False  # held to the strict rules in every check
    keeps_apart: bool = False  # known to keep rooms apart, so checks may run side by side
    deals_by_pid: bool = False  # may seed a generator of its own from its pid
    map_names: tuple[str, ...] = (MAP_NAME,)
    typed: str = ""  # answers to the questions that it asks on standard input
    own_map: bytes | None = None  # the map file that came with it
    beside: tuple[str, ...] = ()  # programs and data files that it expects in its folder
    environment: Mapping[str, str] = field(default_factory=dict)
    confinement: Confinement | None = None  # None for a program that the grader has named
    note: str = ""  # how it was built
    build_failure: Failure | None = None

    @classmethod
    def bundled(cls) -> "Game":
        """The Gold Chase that came with the harness."""
        words = "-m goldchase {map} --renderer test --seed {seed} {steal}"
        command = (sys.executable, *words.split())
        beside = {"PYTHONPATH": str(Path(__file__).parents[2])}
        return cls("goldchase", command, command, strict=True, keeps_apart=True, environment=beside)

    @classmethod
    def from_command(cls, command: str, join_command: str | None = None) -> "Game":
        return cls(command, _split(command), _split(join_command or command))

    def takes(self, placeholder: str) -> bool:
        return any(f"{{{placeholder}}}" in word for word in self.first)

    def argv(self, first: bool, values: Mapping[str, object]) -> list[str]:
        """The command with its placeholders filled in, less any word that this leaves empty."""
        words = self.first if first else self.later
        return [new for word in words if (new := fill(word, values)) or not word]


def fill(text: str, values: Mapping[str, object]) -> str:
    """Replace each placeholder that has a value."""
    return PLACEHOLDER.sub(lambda found: str(values.get(found[1], found[0])), text)


def _split(command: str) -> tuple[str, ...]:
    """Split as a shell would. Games run in a fresh folder, so relative paths are pinned here."""
    try:
        program, *arguments = shlex.split(command)
    except ValueError:
        raise Refusal(
            f"cannot read the command {command!r}: it is empty or has an open quote"
        ) from None
    found = shutil.which(program)
    if not found:
        advice = f"write it as ./{program}" if shutil.which(f"./{program}") else "check the path"
        raise Refusal(f"cannot run {program}: no such program, or not executable; {advice}")

    def is_path(word: str) -> bool:
        # A plain word, as in `--renderer test`, may match a file by chance. A script comes first.
        plain = "/" not in word and "." not in word
        return word == arguments[0] and isfile(word) if plain else word != MAP_NAME and exists(word)

    return (abspath(found), *(abspath(word) if is_path(word) else word for word in arguments))
