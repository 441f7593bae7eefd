from datetime import date

import pytest

from mastermind.screen.app import App
from mastermind.store import Store
from tests.mastermind.sitting import CLASSIC, press


@pytest.fixture
def sit():
    """Starts a sitting with the test's data folder, after ending the one before."""
    apps = []

    def start(events="", kind=CLASSIC):
        if apps:
            apps.pop().close()
        apps.append(App(kind, Store.of_user()))
        return press(apps[0], events)

    yield start
    for app in apps:
        app.close()


@pytest.fixture
def today(monkeypatch):
    """Sets the date that the game sees."""

    def set_to(text):
        class Fixed(date):
            today = staticmethod(lambda: date.fromisoformat(text))

        for module in ("screen.app", "screen.dealer", "store.contents"):
            monkeypatch.setattr(f"mastermind.{module}.date", Fixed)

    return set_to
