"""`--solve` by lines."""

import re
import sys

from goldchase.words import counted
from mastermind.breaker import Breaker, read_reply
from mastermind.game import Kind
from mastermind.plain import say
from mastermind.rules import score

_LONGEST_LINE = 200


def solve(kind: Kind, code: str | None) -> None:
    """Break `code`, or else one in the user's head. Raises EOFError if stdin ends first."""
    if not code:
        say(f"Think of a code: {kind.rules}.")
        say("Answer each guess like 1b,2w. To correct answer 2, say, type 2: 1b,0w")
    game = Breaker(kind)
    while not game.over:
        if code:
            turn = score(game.guess, code)
            say(f"Guess {len(game.turns) + 1}: {turn.guess} {turn.reply}")
            game.reply(len(game.turns), turn.black, turn.white)
        else:
            _ask(game)
            _take_reply(game)
    say(game.verdict)


def _ask(game: Breaker) -> None:
    if not game.conflict:
        count = game.counts[-1]
        say(f"Guess {len(game.turns) + 1}: {game.guess} ({counted(count, 'code')} possible)")
        return
    say(str(game.conflict))
    for number in game.conflict.replies:
        turn = game.turns[number - 1]
        say(f"  {number}: {turn.guess} {turn.reply}")
    say(f"Type the number and the right reply, like {game.conflict.replies[-1]}: 1b,0w")


def _take_reply(game: Breaker) -> None:
    while True:
        if not (line := _read_line()):
            continue
        numbered = re.fullmatch(r"(\d{1,3}) *:(.*)", line)
        try:
            if numbered:
                game.reply(int(numbered[1]) - 1, *read_reply(game.kind.rules, numbered[2]))
            elif game.conflict:
                raise ValueError("start with the number of the reply to correct, and a colon")
            else:
                game.reply(len(game.turns), *read_reply(game.kind.rules, line))
            return
        except ValueError as error:
            say(f"Try again: {error}.")


def _read_line() -> str:
    """The next line, stripped. Of one too long to be a reply, only "..." is kept."""
    line = piece = sys.stdin.readline(_LONGEST_LINE)
    if not line:
        raise EOFError
    while len(piece) == _LONGEST_LINE and not piece.endswith("\n"):
        line, piece = "...", sys.stdin.readline(_LONGEST_LINE)
    return line.strip()
