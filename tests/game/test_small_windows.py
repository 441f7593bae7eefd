"""What a window keeps when it has no room for everything."""

import re

from tests.support.rooms import skip_wait, walk
from tests.support.seeded import Script


def test_a_message_taller_than_the_log_shows_its_start_and_can_be_paged_on(terminal):
    small, other = terminal("tiny", rows=9, cols=30), terminal("--name=bob")
    other.send("bfirst " + "word " * 10 + "last\r")
    small.expect(re.compile("bob to all: first.*↓"))
    small.send("\x1b[6~" * 3)
    small.expect(re.compile("last *\n"))


def test_a_low_lobby_keeps_as_many_of_its_keys_as_fit(terminal):
    pty = terminal("tiny", "--match", "--bots=2", rows=14, cols=60)
    pty.expect(re.compile(r"3 bot +normal(.*\n){2}.*add or remove a bot"))


def test_the_smallest_card_for_a_matchs_end_names_the_winner(room, terminal):
    script = Script("tiny", 3, players=3, wins=1)
    ann = terminal("tiny", "--seed=3", "--wins=1", "--name=ann")
    narrow, low = terminal(rows=6, cols=20), terminal(rows=6, cols=80)
    for pty in (ann, narrow, low):
        pty.send("r")
    script.start_match()
    ann.expect("starts in")
    skip_wait(room)
    walk(room, ann, 1, script.win(1))
    narrow.expect(re.compile(r" ann wins ═.*\n.*1 ann +●"))
    low.expect(re.compile(r"ann wins the match.*\n.*1\. ann +1"))
