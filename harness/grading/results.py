"""What became of each check, and each game's grade."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from harness.play.film import Frame
from harness.play.referee.workarounds import Workarounds
from harness.spec.failure import Failure
from harness.spec.rules import Rule

Status = Literal["pass", "fail", "skip", "error"]
STATUSES: tuple[Status, ...] = ("pass", "fail", "skip", "error")


@dataclass
class Outcome:
    """One check's run: how it ended, and the faults it saw that belong to other checks."""

    status: Status
    message: str = ""
    failure: Failure | None = None  # for a skip, the fault that stood in the way
    noted: Mapping[Rule, Failure] = field(default_factory=dict)
    seconds: float = 0.0
    blocked_by: str = ""  # for a skip, the check that is about that fault
    seen_during: str = ""  # for a failure, the other check that showed it
    played_in_full: bool = False  # no fault or chance cut any of its scenes short
    workarounds: Workarounds | None = None  # what it hands on to later checks
    frames: list[Frame] = field(default_factory=list)  # for --show


@dataclass(frozen=True)
class Result:
    """One line of a report. All its text is safe to print."""

    name: str
    group: str
    title: str
    status: Status
    message: str
    weight: float
    seconds: float
    boards: str = ""
    keys: str = ""
    output: str = ""
    hint: str = ""
    repeat: str = ""
    seen_during: str = ""  # the other check whose play showed this fault
    blocked_by: str = ""  # the check whose fault is in the way of this one
    excused: bool = False  # only a rule that was left out is in its way, so it counts for nothing

    @property
    def score(self) -> float:
        return self.weight if self.status == "pass" else 0

    def sections(self) -> dict[str, str]:
        """The evidence, under its headings."""
        parts = {
            "Board": self.boards,
            "Keys": self.keys,
            "Output": self.output,
            "Hint": self.hint,
            "Repeat": self.repeat,
        }
        return {heading: text for heading, text in parts.items() if text}

    def details(self) -> str:
        """The message and the evidence, as plain text."""
        sections = [
            f"{heading}:\n{text}" if "\n" in text else f"{heading}: {text}"
            for heading, text in self.sections().items()
        ]
        return "\n\n".join(filter(None, [self.message, *sections]))


@dataclass(frozen=True)
class Grade:
    name: str
    results: list[Result]

    @property
    def score(self) -> float:
        return round(sum(result.score for result in self.results), 6)

    @property
    def max_score(self) -> float:
        return round(sum(result.weight for result in self.results), 6)

    @property
    def seconds(self) -> float:
        return round(sum(result.seconds for result in self.results), 3)

    def having(self, *statuses: Status) -> list[Result]:
        return [result for result in self.results if result.status in statuses]
