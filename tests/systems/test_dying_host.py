"""The last person dies while a newcomer is on the way in."""

import signal

from tests.support.puppet import Trap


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
