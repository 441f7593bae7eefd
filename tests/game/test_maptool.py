import io
import subprocess
import sys
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldchase import catalog, mapfile
from goldchase.maptool.generate import generate


def run(*arguments):
    program = "import sys; from goldchase.maptool.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@given(st.integers(1, 40), st.integers(1, 90), st.none() | st.floats(0, 1), st.integers(0, 999))
def test_a_generated_map_is_as_asked_connected_and_winnable(rows, cols, share, seed):
    cols += rows * cols == 1
    gold = None if share is None else max(1, round(share * (rows * cols - 1)))
    layout = mapfile.parse(io.StringIO(generate(rows, cols, gold, Random(seed))))
    assert (layout.rows, layout.cols) == (rows, cols)
    assert layout.gold == gold if gold else layout.gold > 0
    assert len(layout.region) == layout.walls.count(0)
    assert layout.exits


def test_generate_follows_its_seed():
    first, again, other = (run("generate", "18x78", "--seed", n).stdout for n in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("arguments", "status"),
    [(["1001x5"], 2), (["0x5"], 2), (["big"], 2), (["1x1"], 1), (["3x3", "--gold", 9], 1)],
)
def test_generate_refuses_in_one_line(arguments, status):
    done = run("generate", *arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 1)


def test_the_bundled_maps_are_sound_and_the_default_fits_80x24():
    done = run("check", *catalog.bundled())
    assert (done.returncode, done.stdout.count("nothing cut off")) == (0, 5)
    default = catalog.load(catalog.DEFAULT)
    assert default.rows <= 18 and default.cols <= 80


def test_check_reports_cut_off_areas(map_file):
    done = run("check", map_file(2, "* *****", "*   * *", "*******", "*  ****"))
    assert done.returncode == 0
    assert done.stdout.endswith(
        ": 4x7, 2 gold, 4 open squares, 1 exit square, "
        "2 cut-off areas (3 squares, at row 2 column 6; row 4 column 2)\n"
    )


def test_check_fails_each_map_that_cannot_be_won_and_goes_on(map_file):
    sealed = map_file(1, "****", "*  *", "****", name="sealed.txt")
    done = run("check", sealed, map_file(0, "  "), "missing.txt", "tiny")
    assert done.returncode == 1
    for line, words in zip(
        done.stderr.splitlines(), ("no exit", "no gold", "No such"), strict=True
    ):
        assert words in line
    assert "tiny: 7x11" in done.stdout


def test_check_points_out_a_space_added_to_every_row(map_file):
    assert "trailing spaces" in run("check", map_file(1, "* * ", "* * ")).stdout
    assert "trailing spaces" not in run("check", map_file(1, "* *", "*  ")).stdout
