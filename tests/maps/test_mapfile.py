import io
import itertools
from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from goldchase import catalog, mapfile
from goldchase.board import WALL, survey
from goldchase.errors import Refused
from tests.maps.untidy import KEEP_THEIR_FLOOR, VERSION_1, VERSION_1_ROWS, savings

CLEAN = "2\n** *\n*   \n    \n** *\n"


def parse(text):
    return mapfile.parse(io.StringIO(text))


def picture(layout):
    text = "".join("*" if bits & WALL else " " for bits in layout.walls)
    return [text[start : start + layout.cols] for start in range(0, len(text), layout.cols)]


@pytest.fixture
def load(tmp_path):
    def load(data):
        (tmp_path / "m.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
        return catalog.load(str(tmp_path / "m.txt"))

    return load


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN[:-1],
        "\n \n" + CLEAN + "\n\n",
        CLEAN.replace("2\n", "  2 \n\n\n"),
        CLEAN.replace(" ", "\xa0"),
        "2\n** *\n*\n\n** *\n",
        "2\n** *   \n*   \n    \n** *\n",
        "2\n  \n** *\n*   \n    \n** *\n \n",
    ],
)
def test_a_map_as_editors_save_it_is_the_clean_map(load, saved):
    layout = load(saved)
    assert (layout.gold, picture(layout)) == (2, ["** *", "*   ", "    ", "** *"])


@pytest.mark.parametrize("name", catalog.bundled())
def test_a_bundled_map_is_read_as_drawn_however_it_is_saved(load, name):
    clean = Path(catalog.bundled()[name]).read_text()
    assert mapfile.text(catalog.load(name)) == clean
    for habit, saved in savings(clean):
        assert mapfile.text(load(saved)) == clean, habit


def test_a_file_of_version_1_opens():
    layout = catalog.load(str(VERSION_1))
    assert (layout.gold, picture(layout)) == (3, VERSION_1_ROWS)


@pytest.mark.parametrize("rows", KEEP_THEIR_FLOOR, ids=ascii)
def test_open_fields_and_dots_keep_all_their_floor(rows):
    assert picture(parse("\n".join(["0", *rows]))) == [row.replace(".", " ") for row in rows]


def test_the_limits_apply_to_the_map_without_its_margin():
    rows = ["*" * 1000, *["*" + " " * 998 + "*"] * 2, *["*" * 1000] * 997]
    layout = parse("1\n" + "".join(f"    {row}  \n\n" for row in rows))
    assert (layout.rows, layout.cols) == (1000, 1000)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["* ", "*  "], ["*  ", "*  "]),
        (["* ", "* ", "*  *"], ["*   ", "*   ", "*  *"]),
        (["   ", "* *", "   "], ["   ", "* *", "   "]),
        (["  ", "  "], ["  ", "  "]),
        (["*  ", "*  ", " ", " ", " "], ["*  ", "*  "]),
    ],
)
def test_width_and_blank_rows(rows, expected):
    assert picture(parse("\n".join(["0", *rows]))) == expected


@pytest.mark.parametrize(
    ("saved", "words"),
    [
        ("", "line 1, column 1: the gold count is missing"),
        ("** *\n*  *\n", "line 1, column 1: the gold count is missing"),
        ("\n -3\n  \n", "line 2, column 2: the gold count is negative"),
        ("1.5\n  \n", "line 1, column 2: '.' does not belong in the gold count"),
        ("٣\n    \n", "line 1, column 1: '٣' does not belong"),
        ("9" * 100 + "\n  \n", "line 1, column 1: no room"),
        ("1\n* *\n*\t*\n", "line 3, column 2: a tab"),
        ('1\n"* *"\n', "line 2, column 1: '\"' does not belong in a row"),
        ("1\n* \x1b[2J\n", r"line 2, column 3: '\x1b'"),
        (b"1\n*\xa0*\n", "line 2, column 2: this is not UTF-8"),
        (CLEAN.encode("utf-16")[:-1], "line 5, column 5: this is not UTF-8"),
        ("####\n#..#\n", "line 1, column 1: the gold count is missing"),
        ("1\n\t*  \n\t   \n", "line 2, column 1: a tab"),
        ("1\n\t** **\n\t*\t  *\n\t*****\n", "line 3, column 3: a tab"),
        ("1\n\t** **\n    *   *\n\t*****\n", "line 2, column 1: a tab"),
        (b"\x7fELF\2\1\1\0", "line 1, column 1"),
        ("1\n\n\n", "line 2, column 1: no rows"),
        ("2\n*  *  *\n", "line 1, column 1: no room for the gold and one player"),
        ("0\n***\n", "no room"),
        ("1\n" + "*" * 1001, "line 2, column 1001: too many columns"),
        ("1\n" + " " * 1001, "line 2, column 1001: too many columns"),
        ("1\n" + "* \n" * 1001, "line 1002, column 1: too many rows"),
        ("1\n" + "  \n" * 1001, "line 1002, column 1: too many rows"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_refusals_name_the_file_the_place_and_the_cause(load, saved, words):
    with pytest.raises(Refused, match=r"m\.txt: line") as refusal:
        load(saved)
    assert words in str(refusal.value)


@pytest.mark.parametrize(
    ("line", "most"),
    [("* *\n", 1001), ("\n", 4001), (" " * 4001, 1)],
    ids=["rows", "lines", "columns"],
)
def test_endless_input_is_refused_without_reading_on(line, most):
    counter = itertools.count()
    with pytest.raises(Refused, match="too many"):
        mapfile.parse(itertools.chain(["1\n"], (line for _ in counter)))
    assert next(counter) <= most


def test_the_largest_map_loads_even_with_trailing_spaces():
    layout = parse("5\n" + " " * 1010 + "\n" + ("*" + " " * 999 + "\n") * 999)
    assert (layout.rows, layout.cols, len(layout.region)) == (1000, 1000, 999_001)


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(Refused, match="is a folder"):
        catalog.load(str(tmp_path))
    with pytest.raises(Refused, match=r"nowhere\.txt: No such file.*caverns"):
        catalog.load("nowhere.txt")


def test_the_default_is_the_folders_own_map_if_it_has_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert catalog.load(None) == catalog.load("caverns")
    (tmp_path / "mymap.txt").write_text(CLEAN)
    assert catalog.load(None) == parse(CLEAN)


def test_a_tie_goes_to_the_region_with_an_exit():
    layout = parse("1\n******\n*  ***\n****  \n******\n")
    assert (sorted(layout.region), list(layout.exits)) == ([16, 17], [17])
    sealed = parse("1\n******\n*   **\n****  \n******\n")
    assert (sorted(sealed.region), list(sealed.exits)) == ([7, 8, 9], [])


grids = st.integers(1, 7).flatmap(
    lambda cols: st.lists(st.text("* ", min_size=cols, max_size=cols), min_size=1, max_size=7)
)


@given(grids, st.sampled_from(["\n", "\r\n"]), st.integers(0, 2))
def test_any_rectangle_survives_saving(rows, newline, blank_lines):
    assume(" " in "".join(rows))
    walls = bytes(WALL * (char == "*") for char in "".join(rows))
    lines = mapfile.text(survey(walls, len(rows[0]), 0)).splitlines()
    text = newline.join([*[""] * blank_lines, *lines, *[""] * blank_lines])
    assert picture(mapfile.parse(io.StringIO(text, newline=None))) == rows


@given(st.text("*#. \n\t01-\xa0é", max_size=40))
def test_any_text_is_a_playable_map_or_is_refused(text):
    try:
        layout = parse(text)
    except mapfile.BadMap as refusal:
        assert str(refusal).startswith("line ")
    else:
        assert len(layout.walls) == layout.rows * layout.cols
        assert len(layout.region) > layout.gold


@given(grids)
def test_the_region_is_the_one_that_a_plain_search_finds(rows):
    height, cols = len(rows), len(rows[0])
    floor = {(r, c) for r in range(height) for c in range(cols) if rows[r][c] == " "}

    def grow(area):
        more = {(r + i, c + j) for r, c in area for i, j in ((0, 1), (1, 0), (0, -1), (-1, 0))}
        return area if more & floor <= area else grow(area | more & floor)

    def exits(area):
        return {(r, c) for r, c in area if r in (0, height - 1) or c in (0, cols - 1)}

    areas = [grow({point}) for point in floor] or [set()]
    layout = survey(bytes(WALL * (char == "*") for char in "".join(rows)), cols, 0)
    found = {divmod(square, cols) for square in layout.region}
    assert found in areas
    assert (len(found), bool(layout.exits)) == max((len(a), bool(exits(a))) for a in areas)
    assert {divmod(square, cols) for square in layout.exits} == exits(found)
