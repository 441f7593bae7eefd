import io
from pathlib import Path
from random import Random

import pytest

from goldchase import catalog
from goldchase import mapfile as games_reader
from harness.spec import mapfile
from harness.spec.failure import Refusal
from tests.maps.untidy import KEEP_THEIR_FLOOR, VERSION_1, VERSION_1_ROWS, savings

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


def test_a_last_line_of_spaces_is_a_row_of_an_open_field_only_at_full_width(tmp_path):
    assert [read(tmp_path, "1\n*  \n  *\n" + last).rows for last in ("  ", "   ")] == [2, 3]


@pytest.mark.parametrize("name", ["tiny", "caverns"])
def test_a_bundled_map_is_read_as_drawn_however_it_is_saved(tmp_path, name):
    clean = Path(catalog.bundled()[name]).read_text()
    for habit, saved in savings(clean):
        assert mapfile.text(read(tmp_path, saved)) == clean, habit


def test_a_file_of_version_1_opens():
    assert mapfile.read(str(VERSION_1)).text().splitlines() == ["3", *VERSION_1_ROWS]


@pytest.mark.parametrize("rows", KEEP_THEIR_FLOOR, ids=ascii)
def test_open_fields_and_dots_keep_all_their_floor(rows):
    drawn = "\n".join(["0", *rows, ""])
    assert mapfile.parse(drawn).text() == drawn.replace(".", " ")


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


def untidy_map(random):
    """Often walled, and then disturbed in a few places."""
    rows, cols = random.randint(1, 5), random.randint(1, 6)
    indent, gap = random.choice(["", "", "  ", "\t"]), random.choice(["\n", "\n", "\n\n", "\n \n"])
    lines = [
        "".join("* "[0 < row < rows - 1 and 0 < col < cols - 1] for col in range(cols))
        for row in range(rows)
    ]
    body = list("".join(indent + line + random.choice(["", " "]) + gap for line in lines))
    for _ in range(random.randint(0, 4)):
        body[random.randrange(len(body))] = random.choice(["", " ", " ", "   ", *"*#.\n\t"])
    return f"{random.randint(0, 1)}\n{''.join(body)}"


def test_the_harness_and_the_game_read_a_map_alike():
    random = Random(1)
    for _ in range(2000):
        text = untidy_map(random)
        try:
            theirs = games_reader.parse(io.StringIO(text))
        except games_reader.BadMap:
            with pytest.raises(Refusal):
                mapfile.parse(text)
        else:
            ours = mapfile.parse(text)
            assert (ours.cols, ours.walls, ours.gold) == (theirs.cols, theirs.walls, theirs.gold)
            assert mapfile.text(ours) == games_reader.text(theirs)
            assert mapfile.parse(mapfile.text(ours)) == ours
