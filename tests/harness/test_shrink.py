import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.play.shrink import shrink
from harness.spec.failure import Failure
from harness.spec.script import JOIN, Script, Step


def corridor(script):
    """A game on a line that fails when player 1 reaches square 3."""
    squares, steps = {1: 0, 2: 0}, [script.steps[0]]
    for player, key, *_ in script.steps[1:]:
        steps.append(Step(player, key, squares[player], plain=True))
        squares[player] += {"h": -1, "l": 1}.get(key, 0)
        if squares[1] == 3:
            return Failure("fell", "edges", script=Script(script.seed, steps))
    return None


@given(st.lists(st.builds(Step, st.integers(1, 2), st.sampled_from("hl.")), max_size=300))
def test_a_failing_run_is_cut_to_the_keys_that_matter(steps):
    failure = corridor(Script(7, [Step(1, JOIN), *steps, *[Step(1, "l")] * 303]))
    assert str(shrink(failure, corridor).script) == "@7 +1 1:lll"


def test_a_game_that_does_not_repeat_itself_is_left_alone():
    failure = corridor(Script.parse("+1 1:hllll"))
    answers = itertools.chain([None], itertools.repeat(failure))
    assert shrink(failure, lambda script: next(answers)) is None


def test_a_script_reads_back_as_written():
    text = "@81 +1 +2 1:hhj 2:Q +2 1:.r"
    assert str(Script.parse(text)) == text


@pytest.mark.parametrize("text", ["", "1:h", "+1 6:h", "+1 1:x", "@-1 +1"])
def test_a_wrong_script_is_refused(text):
    with pytest.raises(ValueError, match=r"begins with|is not"):
        Script.parse(text)
