"""The daily game: one code for each date, and a result that is safe to show to others."""

from datetime import date

from mastermind.game import Game, Kind

KIND = Kind(source="daily")


def game_of(day: date, hard: bool = False) -> Game:
    """The code comes from SHA-256, since `random` may choose differently in another Python."""
    from hashlib import sha256  # Other games need not wait for OpenSSL to load.

    rules = KIND.rules
    number = int.from_bytes(sha256(f"mastermind {day.isoformat()}".encode()).digest(), "big")
    digits = (number // rules.colours**place % rules.colours for place in range(rules.length))
    code = "".join(rules.letters[digit] for digit in digits)
    return Game(KIND._replace(hard=hard), code, day=day)


def result_to_paste(game: Game, unicode: bool) -> list[str]:
    """A finished game as its replies, without the guesses.

    Hints are the same for everyone, so the replies to them would spell out the code, and are
    left out.
    """
    black, white, hole = "\N{MEDIUM BLACK CIRCLE}\N{MEDIUM WHITE CIRCLE}\N{HEAVY MINUS SIGN}"
    if not unicode:
        black, white, hole = "Xo."
    hard = " hard" if game.kind.hard else ""
    lines = [f"Mastermind {game.day} {game.result or 'X'}/{game.kind.limit}{hard}"]
    for number, turn in enumerate(game.turns, 1):
        pegs = (black * turn.black + white * turn.white).ljust(len(game.code), hole)
        lines.append("(hint)" if number in game.hinted else pegs)
    return lines
