"""From a folder of sources to a game that the checks can start."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from harness.checks.layouts import MINE
from harness.cpp.build import Toolchain
from harness.cpp.sources import UNITS, Sources
from harness.driver.game import MAP_NAME, Game, Settings
from harness.play.table import Table
from harness.spec.failure import Blocked, Failure, Hang

# The arguments of the first player and of later ones, commonest first.
BARE = ("", "")
CONVENTIONS = [
    ("{map}", ""),
    BARE,
    ("{player}", "{player}"),
    ("{map}", "{map}"),
    ("{index}", "{index}"),
    ("{map} {player}", "{player}"),
    ("{map} {player}", "{map} {player}"),
    ("{player} {map}", "{player}"),
    ("{player} {map}", "{player} {map}"),
]
STARTS, JOINS = 1, 2
MOST_HANGS = 2


def prepare(source: str, toolchain: Toolchain, folder: Path, settings: Settings) -> Game:
    """Build `source`, a folder or the main file in one. A failed build is part of the result."""
    path = Path(source)
    try:
        if not path.is_dir() and path.suffix not in UNITS:
            hint = "Unpack an archive first. A map to play goes before --source."
            raise Failure("This is neither a folder nor a C++ file.", hint=hint)
        sources = Sources.read(path if path.is_dir() else path.parent)
        mains = sources.mains()
        if not path.is_dir():
            mains = [main for main in mains if main == PurePosixPath(path.name)]
        if not mains:
            raise Failure("There is no C++ file with a main function.", hint="Hand in the sources.")
        program = str(toolchain.build(sources, mains[0], folder))
    except OSError as error:
        return Game(source, (), (), build_failure=Failure(f"Cannot read the sources: {error}."))
    except Failure as failure:
        return Game(source, (), (), build_failure=failure)

    main, *others = mains
    map_names = sources.map_names(main)
    game = Game(source, (), (), keeps_apart=True, map_names=tuple(sorted({MAP_NAME} | map_names)))
    game = replace(game, confinement=toolchain.confinement)
    conventions = CONVENTIONS if sources.reads_arguments(main) else [BARE]
    if MAP_NAME in map_names:
        conventions = sorted(conventions, key=lambda convention: convention != BARE)
    candidates = [
        replace(game, first=(program, *first.split()), later=(program, *later.split()))
        for first, later in conventions
    ]
    game = _best(candidates, settings)
    first, later = (" ".join(["game", *argv[1:]]) for argv in (game.first, game.later))
    note = f"built {main}; run as `{first}`" + (f", then `{later}`" if later != first else "")
    return replace(game, note=note + "".join(f"; passed over {other}" for other in others[:3]))


def _best(candidates: list[Game], settings: Settings) -> Game:
    """The first way of starting the game that seats two players, else the first that seats one."""
    if len(candidates) == 1:
        return candidates[0]
    scores: dict[tuple[str, ...], int] = {}
    best, hangs = candidates[0], 0
    for game in candidates:
        if scores.get(game.first) == 0:
            continue
        score, hung = _try(game, settings)
        if score == JOINS:
            return game
        if score > max(scores.values(), default=0):
            best = game
        scores[game.first] = score
        if (hangs := hangs + hung) == MOST_HANGS:
            break
    return best


def _try(game: Game, settings: Settings) -> tuple[int, bool]:
    """How far two deals get at best, since a faulty game may spoil one; and whether it hung."""
    score = 0
    with Table(game, settings, judges=lambda check: False) as table:
        for _ in range(2):
            try:
                table.start(MINE)
                score = STARTS
                if table.join().number == 2:
                    return JOINS, False
            except Blocked as blocked:
                if isinstance(blocked.cause, Hang):
                    return score, True
    return score, False
