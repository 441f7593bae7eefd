"""What was done in one game, in the notation that reports show and `--replay` reads.

@81 +1 +2 1:hhj 2:Q     the deal's seed, two joins, three keys for player 1, player 2 quits
"""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

JOIN = "+"
BRIEF = 400


class Step(NamedTuple):
    """A key, a join or a <signal>; where the player stood; and whether it at most moved them."""

    player: int
    key: str
    square: int | None = None
    plain: bool = False


@dataclass
class Script:
    seed: int = 0
    steps: list[Step] = field(default_factory=list)

    def __str__(self) -> str:
        words = [f"@{self.seed}"]
        for (player, joins), steps in groupby(self.steps, lambda s: (s.player, s.key == JOIN)):
            keys = "".join(step.key for step in steps)
            words += [f"+{player}"] * len(keys) if joins else [f"{player}:{keys}"]
        return " ".join(words)

    def brief(self) -> str:
        """The script, or the end of a long one."""
        text = str(self)
        return text if len(text) <= BRIEF else f"({len(self.steps)} keys) ...{text[-BRIEF:]}"

    @classmethod
    def parse(cls, text: str) -> "Script":
        script = cls()
        for word in text.split():
            if re.fullmatch(r"@[0-9]{1,10}", word):
                script.seed = int(word[1:])
            elif re.fullmatch(r"\+[1-5]", word):
                script.steps.append(Step(int(word[1]), JOIN))
            elif re.fullmatch(r"[1-5]:[hjklrQ.]+", word):
                script.steps += [Step(int(word[0]), key) for key in word[2:]]
            else:
                raise ValueError(f"{word!r} is not @SEED, +PLAYER or PLAYER:KEYS (of hjklrQ.)")
        if not script.steps or script.steps[0].key != JOIN:
            raise ValueError("a script begins with +1")
        return script
