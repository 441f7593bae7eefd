"""The one who started the room dies, at the worst moment for somebody else."""

import signal

import pytest

from tests.support.puppet import ARM, Trap


class BeforeTheSecondLock(Trap):
    """A newcomer locks once to see the game, and again to join it."""

    locks = 0

    def __call__(self, frame, event, _):
        self.locks += frame.f_code.co_name == "lock"
        if self.locks == 2 and self.at:
            self._spring()


def test_a_newcomer_does_not_settle_in_a_room_that_has_been_replaced(puppet):
    host = puppet("tiny")
    newcomer = puppet(trap=BeforeTheSecondLock("lock", signal.SIGSTOP, armed=True), wait=False)
    newcomer.wait_until_stopped()
    host.kill()
    puppet("arena")
    newcomer.signal(signal.SIGCONT)
    assert newcomer.joined()
    assert (newcomer.seen.players, len(newcomer.seen.board)) == ([1, 2], 15 * 62)


@pytest.mark.parametrize("at", ["_mark_dead", "_drop"])
def test_a_signal_that_comes_while_a_death_is_being_noted_still_leaves_cleanly(puppet, at):
    host, guest = puppet("tiny"), puppet(trap=Trap(at, signal.SIGTERM))
    guest.play(ARM)
    host.kill()
    assert (guest.wait(), guest.errors) == (0, "")
