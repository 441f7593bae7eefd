"""From a folder of sources to a game that the checks can start."""

from collections import Counter
from dataclasses import replace
from pathlib import Path, PurePosixPath

from harness.checks.layouts import MINE
from harness.cpp.build import Build
from harness.cpp.sources import Sources, is_unit
from harness.cpp.startup import Arguments, Startup
from harness.cpp.toolchain import Toolchain
from harness.cpp.workspace import BuildError
from harness.driver.game import MAP_NAME, Game, Settings
from harness.driver.machine import MachineError
from harness.play.probe import Rating, rate
from harness.spec.failure import Failure

MOST_HANGS = 2
MOST_MAINS = 3
ROUNDS_OF_ANSWERS = 4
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

    game = Game(
        source,
        (),
        (),
        keeps_apart=True,
        deals_by_pid=startup.may_deal_by_pid(),
        confinement=toolchain.confinement,
        map_names=tuple(sorted({MAP_NAME} | startup.map_names())),
        own_map=startup.own_map(),
        beside=tuple(map(str, beside)),
    )
    way, has_started = _best(game, program, startup.arguments(), settings)
    notes = [f"built {main}", _describe(way)]
    if startup.reads_input() and not has_started:
        notes.append("it may be asking a question on standard input that the harness cannot answer")
    notes += [f"passed over {other}" for other in mains if other != main][:3]
    return replace(_started(game, program, way), note="; ".join(notes))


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
    toolchain.require_linking(folder)
    failures[0].hint = _about_links(sources)
    raise failures[0]


def _best(
    game: Game, program: Path, ways: list[Arguments], settings: Settings
) -> tuple[Arguments, bool]:
    """The first of the ways that get the game furthest, and whether it starts as far as is known.

    Hangs are slow, so only a few are sat out: some over arguments, and as many over answers.
    """
    if len(ways) == 1:
        return ways[0], True
    best, best_rating = ways[0], Rating.NOTHING
    dead_ends = set()
    hangs = Counter[bool]()
    for way in ways:
        if (way.first, way.answers) in dead_ends or hangs[bool(way.answers)] == MOST_HANGS:
            continue
        rating, hung = rate(_started(game, program, way), settings, MINE)
        hangs[bool(way.answers)] += hung
        if rating is Rating.NOTHING:
            dead_ends.add((way.first, way.answers))
        if rating > best_rating:
            best, best_rating = way, rating
        if rating is Rating.JOINS:
            break
    return best, best_rating is not Rating.NOTHING


def _started(game: Game, program: Path, way: Arguments) -> Game:
    first, later = ((str(program), *words.split()) for words in (way.first, way.later))
    typed = "".join(f"{answer}\n" for answer in way.answers) * ROUNDS_OF_ANSWERS
    return replace(game, first=first, later=later, typed=typed)


def _describe(way: Arguments) -> str:
    first, later = (f"game {words}".strip() for words in (way.first, way.later))
    text = f"run as `{first}`" + (f", then `{later}`" if later != first else "")
    answers = " and ".join(f"`{answer}`" for answer in way.answers)
    return text + (f", with the answers {answers} on standard input" if answers else "")
