"""A `table` fixture, for writing checks as pytest tests: `pytest -p harness.pytest_plugin`."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack

import pytest

from harness.cpp import submission
from harness.driver.direct import NoSandbox
from harness.driver.game import Game, Settings
from harness.driver.machine import MachineError
from harness.grading.batch import open_toolchain
from harness.play.table import Table
from harness.spec.failure import Blocked, Refusal, Skip


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup(
        "goldchase", "the Gold Chase under test (default: the bundled one)"
    ).addoption
    add("--game-source", metavar="DIR", help="a folder of C++ sources")
    add("--game-command", metavar="CMD", help="a program that speaks the TestMap protocol")
    add("--game-join-command", metavar="CMD", help="what later players run instead")
    add("--game-no-sandbox", "--no-sandbox", action="store_true", help="run the sources unconfined")
    add("--game-seed", metavar="N", type=int, default=Settings.seed, help="decides all chance")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, object, object]:
    """A test is skipped if it raises Skip, or if its deal left no way to do what it asks."""
    try:
        return (yield)
    except (Skip, Blocked) as skip:
        pytest.skip(str(skip))


@pytest.fixture(scope="session")
def game(pytestconfig: pytest.Config) -> Iterator[Game]:
    """The game that the options name, built once."""
    with ExitStack() as scratch_folders:
        try:
            chosen = _choose(pytestconfig, scratch_folders)
        except (Refusal, MachineError) as refusal:
            pytest.exit(str(refusal), returncode=2)
        if chosen.build_failure:
            pytest.fail(str(chosen.build_failure), pytrace=False)
        yield chosen


def _choose(config: pytest.Config, scratch_folders: ExitStack) -> Game:
    option = config.option
    if option.game_command:
        return Game.from_command(option.game_command, option.game_join_command)
    if not option.game_source:
        return Game.bundled()
    no_sandbox = NoSandbox() if option.game_no_sandbox else None
    opened = open_toolchain(Settings(), no_sandbox, [option.game_source, config.rootpath])
    toolchain, scratch = scratch_folders.enter_context(opened)
    return submission.prepare(option.game_source, toolchain, scratch / "game", Settings())


@pytest.fixture
def table(game: Game, request: pytest.FixtureRequest) -> Iterator[Table]:
    """A table at which any broken rule fails the test. It leaves nothing behind."""
    with Table(game, Settings(seed=request.config.option.game_seed), request.node.name) as table:
        yield table
