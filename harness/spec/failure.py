"""The ways in which a check ends short of passing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field

from harness.spec.rules import Rule
from harness.spec.script import Script


@dataclass(eq=False)
class Failure(AssertionError):
    """The game broke a rule.

    Without a `rule`, it is that of the check that is running. A failure is
    `fatal` if play cannot be followed past it.
    """

    message: str
    rule: Rule | None = None
    _: KW_ONLY
    fatal: bool = True
    hint: str = ""
    boards: str = ""
    output: str = ""
    script: Script = field(default_factory=Script)
    replayable: bool = False  # the script alone brings it about again
    astray: bool = False  # a key did not take its player where it should

    def __str__(self) -> str:
        keys = f"Keys: {self.script.brief()}" if self.script.steps else ""
        return "\n".join(filter(None, [self.message, self.boards, keys, self.output, self.hint]))


@contextmanager
def prefacing(words: str) -> Iterator[None]:
    """Begin the message of any failure in this block with these words."""
    try:
        yield
    except Failure as failure:
        failure.message = f"{words} {failure.message}"
        raise


class Crash(Failure):
    """The game died of a signal or an uncaught exception."""


@dataclass(eq=False, kw_only=True)
class Hang(Failure):
    """The game ran out of time. Trying again would cost as long, so nothing does."""

    waited: bool = (
        True  # whether the harness sat out the time-out, or saw at once that it was stuck
    )


class Blocked(Exception):
    """This deal cannot show what the check is about, because of chance or another check's fault."""

    def __init__(self, reason: str, cause: Failure | None = None) -> None:
        super().__init__(reason)
        self.cause = cause


class Skip(Exception):
    """The check does not apply to this game."""


class Refusal(Exception):
    """The harness cannot run as asked. The message names the cause and the way out."""
