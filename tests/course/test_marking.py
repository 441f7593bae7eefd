"""What `grade` keeps, writes and leaves alone, with a quick stand-in for the harness.

The stand-in passes each check whose name is a word of game.cpp. test_command.py uses the real one.
"""

import csv
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from harness.course import fingerprint, grade, marking, rubric, store, submission
from harness.grading.results import Grade, Result
from harness.spec.failure import Refusal
from tests.course.support import SAMPLES, tree, write

RUBRIC = 'checks = ["start", "move"]\n'
MAIN = "\nint main() {}"
ADA, JOSE = "class/ada_101_1_game.cpp", "class/jose_LATE_102_2_game.cpp"


class Course:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "marks"
        self.stop_after = None
        self.write({"rubric.toml": RUBRIC, ADA: "build start move", JOSE: "build"})
        shutil.copy(SAMPLES / "canvas.csv", folder / "export.csv")

    def write(self, files):
        games = {name: text + MAIN for name, text in files.items() if name.endswith("game.cpp")}
        write(self.folder, files | games)

    def stand_in(self, sources, plan, **options):
        self.options = options
        for source in sources:
            assert len(list(Path(source.path).parent.iterdir())) == 1  # the others are removed
            if len(self.graded) == self.stop_after:
                raise KeyboardInterrupt
            text = next(Path(source.path).rglob("game.cpp")).read_text().removesuffix(MAIN)
            self.graded.append(text)
            words = text.split()
            results = []
            for name, weight in plan.weights.items():
                excused = f"excused-{name}" in words
                status = "pass" if name in words else "skip" if excused else "fail"
                status = "error" if f"error-{name}" in words else status
                results.append(
                    Result(name, "core", "A rule.", status, text, weight, 0, excused=excused)
                )
            yield source, Grade(source.name, results)

    def grade(self, export="export.csv", source="class", sandboxed=True, regrade=False):
        self.graded = []
        rules, run = rubric.read(self.folder / "rubric.toml"), marking.Run(1, sandboxed, regrade)
        export = export and self.folder / export
        self.summary = grade.grade(self.folder / source, rules, export, self.out, run)
        self.said = " ".join(str(self.summary).split())
        return self.graded

    def rows(self, name="grades.csv"):
        with open(self.out / name, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def scores(self):
        return {row["id"]: (row["score"], row["max_score"]) for row in self.rows()}

    def marks(self):
        return [row["Project 2: Gold Chase (502)"] for row in self.rows("gradebook.csv")[2:]]

    def page(self, label):
        return (self.out / f"feedback/{label}.html").read_text()


@pytest.fixture
def course(tmp_path, monkeypatch):
    course = Course(tmp_path)
    monkeypatch.setattr(marking, "grade_sources", course.stand_in)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))  # asking compilers their versions takes time
    monkeypatch.setattr(fingerprint, "HARNESS", write(tmp_path / "harness", {"judge.py": ""}))
    return course


def test_each_student_has_their_own_mark_row_and_page(course):
    course.grade()
    assert course.scores() == {"101": ("3", "3"), "102": ("1", "3")}
    assert course.marks() == ["50", "16.67", ""]
    assert [(row["late"], row["move"]) for row in course.rows()] == [("", "pass"), ("late", "fail")]
    assert "3 of 3" in course.page("ada_101") and "jose" not in course.page("ada_101")
    assert "1 of 3" in course.page("jose_102") and "101" not in course.page("jose_102")
    assert "nothing in the download: Turing, Alan 103" in course.said
    assert (course.out / "summary.txt").read_text() == str(course.summary)
    assert not course.summary.needs_attention


def test_games_run_in_the_sandbox_and_out_of_sight_of_the_instructors_files(course):
    course.grade()
    assert course.options["no_sandbox"] is None
    names = {path.name for path in course.options["private"]}
    assert names >= {"class", "marks", "export.csv", "rubric.toml"}
    course.grade(sandboxed=False)
    assert course.options["no_sandbox"]


def test_a_full_scratch_disk_stops_the_run_and_marks_nobody(course, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(submission, "unpack", full)
    with pytest.raises(Refusal, match="No space left on device; set TMPDIR"):
        course.grade()
    assert list(tree(course.out)) == [store.NAME]


def test_a_log_shows_progress_and_a_new_folder_is_private(course, monkeypatch, capsys):
    monkeypatch.setattr(marking, "LOG_SECONDS", 0)
    course.grade()
    assert capsys.readouterr().err == "Grading 1/2\nGrading 2/2\n"
    assert course.out.stat().st_mode & 0o077 == 0


def test_the_checks_failed_most_come_first(course):
    course.write({ADA: "build start"})
    course.grade()
    assert course.said.index("move 2 0") < course.said.index("start 1 0")


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"class/jose_LATE_102_3_a.rar": "Rar!"}, "a.rar cannot be opened"),
        ({JOSE: "build start error-move"}, "could not judge"),
        ({JOSE: "excused-build excused-start excused-move"}, "No check that is worth marks"),
    ],
)
def test_no_mark_is_never_a_zero_nor_the_mark_from_before(course, files, words):
    course.grade()
    course.write(files)
    course.grade()
    assert course.scores() == {"101": ("3", "3"), "102": ("", "")}
    assert course.marks() == ["50", "", ""]
    assert words in course.rows()[1]["note"] and words in course.said
    assert words in course.page("jose_102") and " of 3" not in course.page("jose_102")
    assert course.summary.needs_attention


def test_the_graders_trouble_is_told_to_the_instructor_alone_and_tried_again(course):
    course.write({JOSE: "error-move traceback"})
    course.grade()
    assert "traceback" in course.said and "traceback" not in course.page("jose_102")
    assert course.grade() == ["error-move traceback"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("class/notes.txt", "Not placed with any student: notes.txt"),
        ("class/eve_999_3_game.cpp", "Not found in the gradebook: eve_999"),
    ],
)
def test_what_cannot_be_placed_is_named(course, name, words):
    course.write({name: "build"})
    course.grade()
    assert words in course.said and course.summary.needs_attention


def test_a_game_in_a_folder_with_another_name_is_listed_under_both(course):
    folders = ["smith/ada", "bob/hw2", "cy/cy_final"]
    course.write({f"plain/{folder}/game.cpp": "build" for folder in folders})
    course.grade(source="plain", export=None)
    assert [row["name"] for row in course.rows()] == ["bob", "cy", "smith/ada"]
    assert "smith/ada" in course.page("smith") and "student's: smith/ada" in course.said


def test_a_check_that_is_excused_costs_nothing(course):
    course.write({JOSE: "build excused-move"})
    course.grade()
    assert (course.scores()["102"], course.marks()[1]) == (("1", "2"), "25")


def test_text_from_students_stays_text(course):
    evil = "=cmd|<b>\x1b[2J\u202e"
    files = {f"class/{evil}_103_3_game.cpp": "<script>", f"class/{evil}": ""}
    course.write(files | {f"class/@x_104_4_{evil}.rar": ""})
    course.grade()
    assert [row["name"][:2] for row in course.rows() if row["id"] > "102"] == ["'@", "'="]
    for name, data in tree(course.out).items():
        if name != store.NAME:
            assert not set("\x1b\u202e") & set(data.decode()), name
            assert not name.endswith(".html") or not (b"<script" in data or b"|<b>" in data)
    assert (course.out / "grades.csv").read_bytes().startswith("\ufeff".encode())


def test_only_a_student_whose_files_changed_is_graded_again(course):
    course.grade()
    before = tree(course.out)
    course.write({"harness/__pycache__/judge.pyc": "", "harness/course/pages.py": ""})
    assert course.grade() == []
    assert {name for name, data in tree(course.out).items() if data != before[name]} <= {
        "summary.txt",
        store.NAME,
    }
    course.write({JOSE: "build move"})
    assert course.grade() == ["build move"]
    assert "1 graded, 1 unchanged" in course.said
    assert course.marks() == ["50", "33.33", ""]


def test_students_who_swap_their_work_swap_their_marks(course):
    course.grade()
    course.write({JOSE: "build start move", ADA: "build"})
    course.grade()
    assert course.marks() == ["16.67", "50", ""]


@pytest.mark.parametrize(
    "files",
    [
        {"rubric.toml": 'checks = ["start", "walls"]'},
        {"rubric.toml": RUBRIC + "seed = 2"},
        {"rubric.toml": RUBRIC + 'skip = ["sharing"]'},
        {"rubric.toml": RUBRIC + "[limits]\ntimeout = 9"},
        {"rubric.toml": RUBRIC + "[limits]\nmemory = 9"},
        {"rubric.toml": RUBRIC + "[limits]\nsteps = 9"},
        {"harness/judge.py": "# changed"},
        {"harness/kit/new.cpp": ""},
    ],
    ids=str,
)
def test_a_change_that_could_alter_a_result_grades_everyone(course, files):
    course.grade()
    course.write(files)
    assert len(course.grade()) == 2


def test_so_does_another_map_compiler_or_confinement_or_asking(course, monkeypatch):
    compiler = course.folder / "c++"
    monkeypatch.setenv("CXX", str(compiler))
    course.write({"rubric.toml": RUBRIC + 'map = "a.txt"'})
    for files in [
        {"a.txt": "1\n*   \n*** ", "c++": "#!/bin/sh\necho 1"},
        {"a.txt": "1\n*   \n**  "},
        {"c++": "#!/bin/sh\necho 2"},
        {"c++": '#!/bin/sh\n[ "$1" = --version ] && echo 2 || echo /lib/libpanel.so'},
    ]:
        course.write(files)
        compiler.chmod(0o755)
        assert len(course.grade()) == 2
    assert course.grade() == []
    assert len(course.grade(regrade=True)) == len(course.grade(sandboxed=False)) == 2


def test_so_does_a_change_to_anything_that_ones_own_checks_name(course):
    script = (
        'import helper\nfrom tools.deep import x\nopen(f"maps/{1}"), glob("*.dat"), "/", ".", ""'
    )
    script += '\n@check("unrelated")\ndef mine(table): pass'
    used = {
        "own.py": script,
        "helper.py": '"cave.txt", "own.py", "/*.dat"',
        "cave.txt": "",
        "maps/1": "",
    }
    used |= {"tools/deep.py": "", "a.dat": ""}
    course.write(used)
    rules = replace(rubric.read(None), own_checks=[course.folder / "own.py"])
    seen = {fingerprint.of(rules, True)}
    for name, text in [*used.items(), ("unrelated/a.txt", "")]:
        course.write({name: f"{text}\n# changed"})
        seen.add(fingerprint.of(rules, True))
    assert len(seen) == 1 + len(used)


def test_new_marks_or_hiding_need_no_new_run(course):
    course.grade()
    course.write({"rubric.toml": RUBRIC + 'hidden = ["move"]\n[marks]\nbuild = 7\nall = 0.5'})
    assert course.grade() == []
    assert course.scores() == {"101": ("8", "8"), "102": ("7", "8")}
    assert "move" not in course.page("jose_102")


def test_it_goes_on_from_where_it_was_stopped(course):
    course.stop_after = 1
    with pytest.raises(KeyboardInterrupt):
        course.grade()
    assert list(tree(course.out)) == [store.NAME]
    assert course.grade() == ["build"]
    assert course.marks() == ["50", "16.67", ""]


def test_a_new_export_has_our_old_marks_replaced_and_the_instructors_kept(course):
    course.grade()
    course.write(
        {"export.csv": (course.out / "gradebook.csv").read_bytes().replace(b",16.67,", b",20,")}
    )
    course.write({ADA: "build start"})
    course.grade()
    assert course.marks() == ["33.33", "20", ""]
    assert "jose_102: it already has 20" in course.said and course.summary.needs_attention


@pytest.mark.parametrize(
    "name", ["grades.csv", "gradebook.csv", "summary.txt", "feedback", store.NAME]
)
def test_a_file_of_the_instructors_stops_the_run_before_it_starts(course, name):
    course.write({f"marks/{name}": "mine"})
    with pytest.raises(Refusal, match="another --out"):
        course.grade()
    assert ((course.out / name).read_text(), course.graded) == ("mine", [])


def test_nor_is_one_that_the_instructor_makes_during_the_run(course, monkeypatch):
    def meanwhile(*arguments, **options):
        course.write({"marks/grades.csv": "mine"})
        return course.stand_in(*arguments, **options)

    monkeypatch.setattr(marking, "grade_sources", meanwhile)
    with pytest.raises(Refusal, match="is yours"):
        course.grade()
    assert (course.out / "grades.csv").read_text() == "mine"


def test_a_folder_whose_pages_were_cleared_may_take_another_class(course):
    course.write({"other/zoe/game.cpp": "build"})
    course.grade()
    shutil.rmtree(course.out / "feedback")
    assert course.grade(source="other", export=None) == ["build"]


def test_a_link_is_never_written_through(course):
    course.grade()
    (course.out / "grades.csv").rename(course.folder / "kept.csv")
    (course.out / "grades.csv").symlink_to(course.folder / "kept.csv")
    with pytest.raises(Refusal, match="is yours"):
        course.grade()


def test_what_the_instructor_changed_or_added_is_kept(course):
    course.write({"class/alan_103_3_game.cpp": "build"})
    course.grade()
    mine = {
        "feedback/ada_101.html": b"Well done",
        "feedback/alan_103.html": b"Hm",
        "feedback/x.html": b"",
    }
    write(course.out, mine)
    (course.folder / "class/alan_103_3_game.cpp").unlink()
    course.grade()
    assert tree(course.out).items() >= mine.items()
    assert "ada_101.html" in course.said and course.summary.needs_attention


def test_nothing_stale_is_left_and_a_student_who_comes_back_is_not_graded_again(course):
    course.grade()
    (course.folder / JOSE).unlink()
    course.grade(export=None)
    assert set(tree(course.out)) == {
        "feedback/ada_101.html",
        "grades.csv",
        "summary.txt",
        store.NAME,
    }
    course.write({JOSE: "build"})
    assert course.grade() == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"export": "marks/gradebook.csv"}, "--out would replace"),
        ({"source": "marks"}, "--out would write into"),
        ({"source": "other", "export": None}, "has the marks of other students"),
    ],
)
def test_mistakes_with_out_lose_nothing(course, options, message):
    course.write({"other/zoe/game.cpp": "build"})
    course.grade()
    before = tree(course.out)
    with pytest.raises(Refusal, match=message):
        course.grade(**options)
    assert tree(course.out) == before


def test_two_runs_cannot_share_a_folder(course):
    course.grade()
    with store.opened(course.out / store.NAME), pytest.raises(Refusal, match="another run"):
        course.grade()


@pytest.mark.parametrize(
    ("pragma", "message"), [("user_version", "later release"), ("application_id", "not made by")]
)
def test_a_store_that_is_not_understood_is_left_alone(course, pragma, message):
    course.grade()
    with closing(sqlite3.connect(course.out / store.NAME)) as database:
        database.execute(f"PRAGMA {pragma} = 2")
    before = tree(course.out)
    with pytest.raises(Refusal, match=message):
        course.grade()
    assert tree(course.out) == before


def test_a_store_of_version_1_opens(tmp_path):
    with store.opened(Path(shutil.copy(SAMPLES / "store-1.sqlite", tmp_path))) as old:
        results = old.grade("jose_102").results
        assert [(r.name, r.status) for r in results] == [("build", "pass"), ("edges", "fail")]
        assert "expected" in results[1].boards
        assert old.filled("Project 2: Gold Chase (502)") == {("ada_101", 50), ("jose_102", 25)}
        assert "feedback/ada_101.html" in dict(old.written())
