import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldchase import mapfile as games_reader
from harness.spec import mapfile
from harness.spec.failure import Refusal

CLEAN = "2\n** **\n*    \n*   *\n*****\n"


def read(tmp_path, content):
    path = tmp_path / "map.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return mapfile.read(str(path))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.rstrip("\n"),
        "\n\n  2 \n\n" + CLEAN[2:] + "\n\n",
        CLEAN.replace(" ", "\N{NO-BREAK SPACE}"),
        CLEAN.replace("*    ", "*"),
        CLEAN.replace("*****", "*****   "),
        CLEAN + "  \n",
    ],
)
def test_a_map_as_people_save_it_reads_as_the_clean_one(tmp_path, saved):
    assert read(tmp_path, saved).text() == CLEAN


def test_a_last_line_of_spaces_is_a_row_only_at_full_width(tmp_path):
    assert read(tmp_path, CLEAN + "     \n").rows == 5


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "line 1, column 1: a map begins with its gold count"),
        ("-1\n* *\n", "line 1, column 1: a map begins with its gold count"),
        ("1\n", "line 2, column 1: the map has no rows"),
        ("1\n*  *\n*\t*\n", "line 3, column 2: found a tab"),
        (b"1\n* \xe9\n", "line 2, column 3: this is not UTF-8"),
        ("2\n*  * *\n", "line 1, column 1: no room"),
        ("1\n" + " " * 1000 + "*\n", "line 2, column 1001: a map has at most 1000 columns"),
        ("1\n" + "*  \n" * 1001, "line 1002, column 1: a map has at most 1000 rows"),
    ],
    ids=range(8),
)
def test_a_bad_map_is_refused_with_its_place_and_cause(tmp_path, content, complaint):
    with pytest.raises(Refusal, match=f"map.txt, {complaint}"):
        read(tmp_path, content)


@given(st.integers(0, 3), st.lists(st.text("*  ", max_size=6), max_size=6))
def test_the_harness_and_the_game_read_a_map_alike(gold, rows):
    text = "\n".join([str(gold), *rows])
    try:
        theirs = games_reader.parse(io.StringIO(text))
    except games_reader.BadMap:
        with pytest.raises(Refusal):
            mapfile.parse(text)
    else:
        ours = mapfile.parse(text)
        assert (ours.cols, ours.walls, ours.gold) == (theirs.cols, theirs.walls, theirs.gold)
        assert mapfile.parse(ours.text()) == ours
