import io
import subprocess
import sys
from array import array
from random import Random

import pytest

from goldchase import catalog, mapfile
from goldchase.board import WALL, Grid
from goldchase.generate import STYLES, random_map


def run(*arguments):
    program = "import sys; from goldchase.maptool.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def map_file(tmp_path):
    def map_file(gold, *rows, name="map.txt"):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in (gold, *rows)))
        return tmp_path / name

    return map_file


@pytest.mark.parametrize("style", STYLES)
def test_a_generated_map_is_as_asked_connected_and_winnable(style):
    random = Random(1)
    for _ in range(150):
        rows, cols = random.randint(1, 30), random.randint(2, random.choice([15, 120]))
        gold = random.choice([None, None, random.randrange(1, rows * cols)])
        layout = random_map(rows, cols, random, gold, style)
        read = mapfile.parse(io.StringIO(mapfile.text(layout)))
        assert read._replace(region=array("I", sorted(read.region))) == layout
        assert (layout.rows, layout.cols) == (rows, cols)
        assert layout.gold == gold if gold else layout.gold > 0
        assert len(layout.region) == layout.walls.count(0)
        exits = [divmod(square, cols) for square in layout.exits]
        assert {row for row, _ in exits} >= {0, rows - 1}
        assert {col for _, col in exits} >= {0, cols - 1}


@pytest.mark.parametrize("size", [(18, 78), (16, 38)])
def test_random_maps_differ_and_have_something_to_run_round(size):
    layouts = [random_map(*size, Random(seed)) for seed in range(60)]
    assert len({layout.walls for layout in layouts}) == 60
    for layout in layouts:
        inverse = bytes(0 if bits else WALL for bits in layout.walls)
        edge = set(Grid(inverse, layout.cols).edge())
        islands = [area for area in Grid(inverse, layout.cols).regions() if edge.isdisjoint(area)]
        assert islands, mapfile.text(layout)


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


def test_check_reports_and_draws_cut_off_areas(map_file):
    done = run("check", map_file(2, "* *****", "*   * *", "*******", "*  ****"))
    assert done.returncode == 0
    assert done.stdout.endswith(
        ": 4x7, 2 gold, 4 open squares, 1 exit square, "
        "2 cut-off areas (3 squares, at row 2 column 6; row 4 column 2)\n"
        "#E#####\n"
        "#   #x#\n"
        "#######\n"
        "#xx####\n"
        "# wall   E exit   x cut off\n"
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


def test_check_points_out_a_space_added_to_every_row_of_an_open_field(map_file):
    assert "trailing spaces" in run("check", map_file(1, "*   ", "  * ")).stdout
    assert "trailing spaces" not in run("check", map_file(1, "* *", "*  ")).stdout
    dotted = run("check", map_file(1, "** **.", "*   *.", "*****."))
    assert dotted.returncode == 0 and "trailing spaces" not in dotted.stdout
