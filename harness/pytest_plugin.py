"""A `table` fixture, for writing checks as pytest tests: `pytest -p harness.pytest_plugin`."""

from collections.abc import Iterator

import pytest

from harness.cpp import submission
from harness.cpp.build import Toolchain
from harness.driver.game import Game, Settings
from harness.play.table import Table
from harness.spec.failure import Refusal


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup(
        "goldchase", "the Gold Chase under test (default: the bundled one)"
    ).addoption
    add("--game-source", metavar="DIR", help="a folder of C++ sources")
    add("--game-command", metavar="CMD", help="a program that speaks the TestMap protocol")
    add("--game-join-command", metavar="CMD", help="what later players run instead")
    add("--game-seed", metavar="N", type=int, default=Settings.seed, help="decides all chance")


@pytest.fixture(scope="session")
def game(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Game:
    """The game that the options name, built once."""
    option = pytestconfig.option
    try:
        if option.game_command:
            return Game.from_command(option.game_command, option.game_join_command)
        if not option.game_source:
            return Game.bundled()
        scratch = tmp_path_factory.mktemp("goldchase")
        built = submission.prepare(
            option.game_source, Toolchain(scratch), scratch / "0", Settings()
        )
    except Refusal as refusal:
        pytest.exit(str(refusal), returncode=2)
    if built.build_failure:
        pytest.fail(str(built.build_failure), pytrace=False)
    return built


@pytest.fixture
def table(game: Game, request: pytest.FixtureRequest) -> Iterator[Table]:
    """A table at which any broken rule fails the test. It leaves nothing behind."""
    with Table(game, Settings(seed=request.config.option.game_seed), request.node.name) as table:
        yield table
