"""The ways in which a check can end without passing."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field

from harness.spec.rules import Rule
from harness.spec.script import Script


@dataclass(eq=False)
class Failure(AssertionError):
    """The game broke a rule. Without a `rule`, it is that of the check that is running."""

    message: str
    rule: Rule | None = None
    _: KW_ONLY
    fatal: bool = True  # play cannot be followed past it
    doubtful: bool = False  # the cause may lie elsewhere, so it counts only if it happens again
    always_counts: bool = False  # if its own check is not in the run, it fails the one that saw it
    hint: str = ""
    boards: str = ""
    output: str = ""
    script: Script = field(default_factory=Script)
    replayable: bool = False  # the script alone brings it about again

    def __post_init__(self) -> None:
        self.message = str(self.message)
        self.args = (self.message,)  # pickle makes an exception again from its args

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
    """The game gave no answer."""

    waited: bool = True  # it took the whole time-out to find out, so nothing tries it again


class Frozen(Hang):
    """The game gave no answer, because a player has kept the semaphore."""


class Blocked(Exception):
    """This deal cannot show what the check is about, because of chance or another check's fault."""

    def __init__(self, reason: str, cause: Failure | None = None) -> None:
        super().__init__(reason)
        self.cause = cause

    @classmethod
    def by(cls, cause: Failure | None) -> "Blocked":
        return cls(cause.message if cause else "No deal gave the chance to try it.", cause)


class WonEarly(Blocked):
    """The game took a move for the win before its player had stepped off the board."""


class Skip(Exception):
    """The check does not apply to this game, or the `cause` is in its way on every deal."""

    def __init__(self, reason: str = "The check does not apply.", cause: Failure | None = None):
        super().__init__(reason)
        self.cause = cause


class Refusal(Exception):
    """The harness cannot run as asked. The message names the cause and the way out."""


def is_slow(failure: Failure | None) -> bool:
    """Whether meeting this fault again would cost another time-out."""
    return isinstance(failure, Hang) and failure.waited
