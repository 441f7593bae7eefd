import os
import uuid
from contextlib import ExitStack

import pytest

from tests.support.driver import GOLDCHASE, Driver
from tests.support.rooms import eventually, leftovers


@pytest.fixture
def room(monkeypatch):
    """A room of this test's own, which must be gone when the test ends."""
    name = f"test-{uuid.uuid4().hex[:12]}"
    monkeypatch.setenv("GOLDCHASE_ROOM", name)
    yield name
    try:
        eventually(lambda: not leftovers(name), "the room to be removed")
    finally:
        for path in filter(os.path.lexists, leftovers(name)):
            os.unlink(path)


@pytest.fixture
def stack(room):
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def launch(stack):
    """Starts a game with the TestMap, and does not wait for it."""

    def launch(*arguments, **options):
        driver = Driver(*arguments, **options)
        stack.callback(driver.close)
        return driver

    return launch


@pytest.fixture
def drive(launch):
    """Joins a game with the TestMap."""

    def drive(*arguments, **options):
        driver = launch(*arguments, **options)
        assert driver.handshake(), driver.wait()
        return driver

    return drive


@pytest.fixture
def refusal(launch):
    """Starts a game that must be refused, and returns the reason."""

    def refusal(*arguments, status=1, **options):
        driver = launch(*arguments, **options)
        assert not driver.handshake()
        ended, errors = driver.wait()
        assert (ended, errors.count("\n")) == (status, 1), errors
        return errors

    return refusal


@pytest.fixture
def puppet(stack):
    """Starts a `Puppet`, and unless told otherwise waits for it to join."""
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    from tests.support.puppet import Puppet

    def puppet(*arguments, trap=None, wait=True):
        player = Puppet(*arguments, trap=trap)
        stack.callback(player.quit)
        assert not wait or player.joined(), player.errors
        return player

    return puppet


@pytest.fixture
def terminal(stack):
    """Starts the curses game in a terminal, and unless told otherwise waits for its first frame."""
    if not hasattr(os, "openpty"):
        pytest.skip("needs a pty")
    from tests.support.pty import Pty

    def terminal(*arguments, wait="? help", **options):
        pty = stack.enter_context(Pty([*GOLDCHASE, *arguments], **options))
        if wait:
            pty.expect(wait)
        return pty

    return terminal


@pytest.fixture
def map_file(tmp_path):
    """Saves a map given as its count and rows."""

    def map_file(gold, *rows, name="map.txt"):
        path = tmp_path / name
        path.write_text("".join(f"{line}\n" for line in (gold, *rows)))
        return path

    return map_file
