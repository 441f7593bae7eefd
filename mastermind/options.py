"""What the command line asks for."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from goldchase.records import Record
from mastermind import daily
from mastermind.game import Kind, Source
from mastermind.rules import Rules

if TYPE_CHECKING:
    from goldchase.arguments import Parser

PROGRAM = "mastermind"

_ABOUT = """\
Break a secret code of coloured pegs. After each guess you get a black peg
for each letter in the right place, and a white peg for each other letter that
is in the code elsewhere."""
_EXAMPLES = """\
examples:
  mastermind                                the classic game; ? shows the keys
  mastermind --daily                        today's code, the same for everyone
  mastermind 5 12 --colours 8               a harder one
  mastermind --solve                        the computer breaks your code
  mastermind --solve --code FACE            watch it break this one
  echo ABCD FACE | mastermind --code FACE   play by lines
"""


class Options(Record):
    kind: Kind = Kind()
    code: str | None = None
    seed: int | None = None
    plain: bool = False
    curses: bool = False
    stats: bool = False

    @property
    def code_is_known(self) -> bool:
        """Such games are not stored, since winning them proves nothing."""
        return self.code is not None or self.seed is not None


def parse(argv: Sequence[str]) -> Options:
    """Exits with status 2, and one line on what is wrong, if the arguments make no sense."""
    if not argv:
        return Options()  # Plain `mastermind` starts sooner without argparse.
    parser = _parser()
    given = parser.parse_intermixed_args(argv)
    try:
        rules = Rules(given.length, given.colours, not given.no_repeats)
    except ValueError as error:
        parser.error(str(error))
    source: Source = "daily" if given.daily else "player" if given.solve else "random"
    kind = Kind(rules, given.guesses, hard=given.hard, source=source)
    options = Options(kind, given.code, given.seed, given.plain, given.curses, given.stats)
    if given.daily and (options.code_is_known or kind._replace(hard=False) != daily.KIND):
        parser.error("--daily is the same game for everyone, so it takes no size, --code or --seed")
    try:
        return options if given.code is None else options._replace(code=rules.as_code(given.code))
    except ValueError as error:
        parser.error(f"--code does not fit: {error}")


def _parser() -> "Parser":
    from goldchase.arguments import Parser, whole_number

    parser, classic = Parser(PROGRAM, _ABOUT, _EXAMPLES), Kind()
    length, colours, guesses = classic.rules.length, classic.rules.colours, classic.limit
    add, positive = parser.add_argument, whole_number(1)
    add("length", metavar="LENGTH", nargs="?", type=positive, help=f"pegs (default {length})")
    add(
        "guesses",
        metavar="GUESSES",
        nargs="?",
        type=positive,
        help=f"guesses allowed (default {guesses})",
    )
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--plain", action="store_true", help="play by lines (the default when piped)")
    mode("--curses", action="store_true", help="play on the full screen (the default otherwise)")
    add("--code", help="the first game's code")
    add("--seed", metavar="N", type=int, help="the same seed gives the same codes")
    add("--colours", "--colors", metavar="N", type=int, help=f"2 to 10 (default {colours})")
    add("--no-repeats", action="store_true", help="the code uses no colour twice")
    add("--hard", action="store_true", help="every guess must fit the replies so far")
    job = parser.add_mutually_exclusive_group().add_argument
    job("--daily", action="store_true", help="play today's code, or see your result again")
    job("--solve", action="store_true", help="the computer breaks --code, or a code in your head")
    job("--stats", action="store_true", help="print your wins, streaks and histograms")
    parser.set_defaults(length=length, colours=colours, guesses=guesses)
    return parser
