"""From a folder of sources to a game that the checks can start."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from harness.checks.layouts import MINE
from harness.cpp.build import Build
from harness.cpp.sources import Sources, is_unit
from harness.cpp.startup import Startup
from harness.cpp.toolchain import Toolchain
from harness.cpp.workspace import BuildError
from harness.driver.game import MAP_NAME, Game, Settings
from harness.driver.machine import MachineError
from harness.play.probe import Rating, rate
from harness.spec.failure import Failure

MOST_HANGS = 2
MOST_MAINS = 3
SEEDED_BY_THE_SHIM = re.compile(r"\b(rand|random|.rand48)\s*\(")
ARCHIVES = {".zip", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".7z", ".rar"}


def prepare(source: str, toolchain: Toolchain, folder: Path, settings: Settings) -> Game:
    """Build `source`, a folder or the main file in one. A failed build is part of the result."""
    try:
        sources, mains = _read(Path(source), toolchain.private)
        main, build, program = _build(sources, mains, toolchain, folder)
        startup = Startup(sources, main)
        beside = build.companions(startup.file_names)
    except Failure as failure:
        return Game(source, (), (), build_failure=failure)
    if program.name in startup.file_names:  # It starts itself again, as its own daemon.
        beside.append(program)
    for name, content in startup.data_files().items():
        if not (path := program.parent / name).exists():
            path.write_bytes(content)
            beside.append(path)

    knows_its_pid = any(b"getpid" in content for content in sources.files.values())
    game = Game(
        source,
        (),
        (),
        keeps_apart=True,
        deals_by_pid=knows_its_pid and not SEEDED_BY_THE_SHIM.search(sources.program(main)),
        confinement=toolchain.confinement,
        map_names=tuple(sorted({MAP_NAME} | startup.map_names())),
        own_map=startup.own_map(),
        beside=tuple(map(str, beside)),
    )
    candidates = [
        replace(game, first=(str(program), *first.split()), later=(str(program), *later.split()))
        for first, later in startup.arguments()
    ]
    game = _best(candidates, settings)
    first, later = (" ".join(["game", *argv[1:]]) for argv in (game.first, game.later))
    note = f"built {main}; run as `{first}`" + (f", then `{later}`" if later != first else "")
    others = [other for other in mains if other != main][:3]
    return replace(game, note=note + "".join(f"; passed over {other}" for other in others))


def _read(path: Path, private: set[str]) -> tuple[Sources, list[PurePosixPath]]:
    """The files, and those of them that may be the game."""
    name = PurePosixPath(path.name)
    try:
        if not path.is_dir() and not is_unit(name):
            hint = "Unpack an archive first. A map to play goes before --source."
            raise Failure("This is neither a folder nor a C++ file.", hint=hint)
        others = private - set(map(str, [path.resolve(), *path.resolve().parents]))
        sources = Sources.read(path if path.is_dir() else path.parent, others)
    except PermissionError as error:  # The grader's rights are no fault of the game's.
        raise MachineError(f"cannot read {error.filename}: {error.strerror}") from None
    except (FileNotFoundError, NotADirectoryError) as error:
        raise Failure(f"Cannot read the sources: {error}.") from None
    mains = [main for main in sources.mains() if path.is_dir() or main == name]
    if not mains:
        raise Failure("There is no C++ file with a main function.", hint=_why_no_main(sources))
    return sources, mains


def _why_no_main(sources: Sources) -> str:
    for path in sources.files:
        if path.suffix.lower() in ARCHIVES:
            return f"Unpack {path} first."
        if path.suffix.lower() in ("", ".txt") and sources.has_main(path):
            return f"{path} has one, but its name must end in .cpp."
    return _about_links(sources) or "Hand in the sources."


def _about_links(sources: Sources) -> str:
    return "".join(
        f"{link} is a link that leads out of the folder, so it was not read. Hand in a copy."
        for link in sources.links_outside[:1]
    )


def _build(
    sources: Sources, mains: list[PurePosixPath], toolchain: Toolchain, folder: Path
) -> tuple[PurePosixPath, Build, Path]:
    """If the likeliest file does not build, only one that is just as likely may take its place."""
    failures = []
    for main in mains[:MOST_MAINS]:
        if sources.merit(main) == sources.merit(mains[0]):
            build = Build(sources, main, toolchain, folder)
            try:
                return main, build, build.game()
            except BuildError as failure:
                failures.append(failure)
    failures[0].hint = _about_links(sources)
    raise failures[0]


def _best(candidates: list[Game], settings: Settings) -> Game:
    """The first of the ways of starting the game that get it furthest."""
    if len(candidates) == 1:
        return candidates[0]
    ratings: dict[tuple[str, ...], Rating] = {}
    best, best_rating, hangs = candidates[0], Rating.NOTHING, 0
    for game in candidates:
        if ratings.get(game.first) is Rating.NOTHING:
            continue
        ratings[game.first], hung = rate(game, settings, MINE)
        if ratings[game.first] > best_rating:
            best, best_rating = game, ratings[game.first]
        if best_rating is Rating.JOINS or (hangs := hangs + hung) == MOST_HANGS:
            break
    return best
