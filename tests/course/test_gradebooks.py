"""Marks go into the right cells of an export, and no other byte changes."""

import codecs
import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.course.download import Download
from harness.course.gradebook import Gradebook, GradebookOptions
from harness.course.sheet import Sheet
from harness.course.systems.base import Student
from harness.spec.failure import Refusal
from tests.course.support import SAMPLES, zipped

CANVAS, MOODLE, BLACKBOARD = (
    (SAMPLES / f"{name}.csv").read_text("utf-8") for name in ("canvas", "moodle", "blackboard")
)
# For each system: the export, the two students' ids, and the export with 50 and 16.67 in it.
CASES = {
    "Canvas": (
        CANVAS,
        ["101", "102"],
        CANVAS.replace("9.50,", "9.50,50").replace("7.00,", "7.00,16.67"),
    ),
    "Moodle": (
        MOODLE,
        ["101", "102"],
        MOODLE.replace('ng",,', 'ng",50,', 1).replace('ng",,', 'ng",16.67,'),
    ),
    "Blackboard": (
        BLACKBOARD,
        ["ada", "jose"],
        BLACKBOARD.replace("Needs Grading", "50", 1).replace("Needs Grading", "16.67"),
    ),
}


@pytest.fixture
def fill(tmp_path):
    """Gives the first student 3 of 3, and the others 1 of 3. Returns the new export."""

    def fill(export, students, system="Canvas", ours=(), **options):
        path = tmp_path / "export.csv"
        path.write_bytes(export.encode() if isinstance(export, str) else export)
        book = Gradebook(path, GradebookOptions(**options), "Gold Chase")
        students = [Student(s, "") if isinstance(s, str) else s for s in students]
        labelled = {f"s{number}": student for number, student in enumerate(students)}
        fill.placing = book.place(Download(system, labelled, []))
        marks = {label: book.scaled(3 if label == "s0" else 1, 3) for label in labelled}
        fill.filled = book.fill(fill.placing, marks, ours)
        return fill.filled.data.decode() if isinstance(export, str) else fill.filled.data

    return fill


def resaved(text, **dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(csv.reader(io.StringIO(text)))
    return saved.getvalue()


SAVINGS = {
    "as exported": str.encode,
    "CSV UTF-8": lambda text: resaved(text).encode("utf-8-sig"),
    "CSV": lambda text: resaved(text).encode("cp1252"),
    "Macintosh CSV": lambda text: resaved(text, lineterminator="\r").encode("mac_roman"),
    "Unicode text": lambda text: resaved(text, delimiter="\t").encode("utf-16"),
    "big-endian": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "semicolons": lambda text: (
        resaved(text.replace(".", "\0"), delimiter=";").replace("\0", ",").encode()
    ),
    "all quoted": lambda text: resaved(text, quoting=csv.QUOTE_ALL).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "title and blank rows": lambda text: f"sep=,\nSpring,,,\n\n{text}\n,,,\n".encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("system", CASES)
def test_however_it_was_saved_only_the_marks_change(fill, system, saving):
    export, ids, expected = CASES[system]
    assert fill(SAVINGS[saving](export), ids, system) == SAVINGS[saving](expected)
    assert len(fill.placing.absent) == 1 and "Turing" in fill.placing.absent[0]


@pytest.mark.parametrize(
    ("system", "export", "options"),
    [
        (
            "Canvas",
            "Student,Section\nStudent,ID,Section,A (1)\nAda,101,A,{}\nPoints Possible,,,8",
            {},
        ),
        ("Canvas", "Student,ID,Section,A (1)\nPunkte,,,8\nAda,101,A,{}\nMean,,,5", {}),
        ("Canvas", "Student,ID,Section,A (1)\nDue,,,3 May\nPoints Possible,,,8\nAda,101,A,{}", {}),
        ("Moodle", "Name,Identifier,Maximum Grade,Grade\n,Total\nAda,Participant 101,8,{}", {}),
        (
            "Moodle",
            "Kurs,A,B,C\n,,,\nId,Name,Status,Note,Max,Text\nNr 101,A,,{},8,5\nNr 2,B,,,8,",
            {},
        ),
        ("Moodle", ",Id,Name,Status,Note,Max\n,Nr 101,Ada,,{},8", {"column": "Project"}),
        ("Moodle", "Identifier,Nom,Statut,Note,Max\nParticipant 101,Ada,,{},8", {}),
        (
            "Blackboard",
            "Username,A [Total Pts: 8 Score] |1,T [Total Pts: up to 8 Score] |2\n101,{},",
            {},
        ),
        (
            "Blackboard",
            "Benutzer,Gold Chase [Punkte: 8 Punktzahl] |1\n101,{}",
            {"id_column": "Benutzer"},
        ),
    ],
    ids=range(9),
)
def test_sorted_moved_and_translated_exports(fill, system, export, options):
    assert fill(export.format(""), ["101"], system, **options) == export.format(8)


def test_a_name_that_excel_spoilt_is_not_held_against_a_student(fill):
    students = [Student("101", "Yamada"), Student("102", "Li")]
    export = MOODLE.replace("Ada Lovelace", "?? ??").replace("José Núñez", "李")
    fill(export, students, "Moodle")
    assert fill.placing.unplaced == {}


def test_names_are_compared_for_moodle_alone_and_a_score_is_no_id(fill):
    fill(CANVAS, [Student("101", "lovelaceada")])
    assert fill.placing.unplaced == {}
    fill(CANVAS, ["ada", "7"], "plain")
    assert list(fill.placing.unplaced) == ["s1"]


def test_a_row_of_averages_or_a_repeated_heading_is_neither_points_nor_a_student(fill):
    export = "Student,ID,Section,A (1)\nAda,101,A,{}\nMean,,,5\nStudent,ID,Section,A (1)\nBo,102,,"
    assert fill(export.format(""), ["101"]) == export.format(3)
    assert fill.placing.absent == ["Bo 102"]


def test_a_title_is_not_taken_for_a_heading(fill):
    export = "Kurs,Note,Max\nId,Name,Status,Note,Max\nNr 101,Ada,,{},8"
    assert fill(export.format(""), ["101"], "Moodle") == export.format(8)
    assert fill("Login\nLogin,A\nada,", ["ada"], "plain", id_column="Login", column="A")[-1] == "3"


def test_a_huge_file_is_refused(fill):
    with pytest.raises(Refusal, match="over 20 MB"):
        fill(bytes(21 << 20), ["101"])


def test_a_row_cut_short_is_made_long_enough(fill):
    export = "Student,ID,Section,Gold (1)\nPoints Possible,,,6\nAda,101\nBob,102,"
    assert fill(export, ["101", "102"]) == export.replace("101", "101,,6") + ",2"


def test_a_translated_worksheet_is_read_by_position(fill):
    heading = "ID,Name,Matrikelnummer,Status,Bewertung,Bestwertung,Änderbar,Geändert\n"
    export = (
        heading
        + 'Teilnehmer/in101,Ada,7,Ja,{},"10,00",Ja,-\nTeilnehmer/in102,Bo,7,Ja,{},"10,00",Ja,-\n'
    )
    assert fill(export.format("", ""), ["101", "102"], "Moodle") == export.format("10", '"3,33"')


@pytest.mark.parametrize("ids", [["ADA", "jose@example.edu"], ["417", "00418"], ["101", "102"]])
def test_a_plain_folder_is_found_by_any_id(fill, ids):
    assert fill(CANVAS, ids, "plain") == CASES["Canvas"][2]


def test_a_canvas_download_is_matched_on_id_alone(fill):
    fill(CANVAS, ["101", "418"])
    assert fill.placing.unplaced == {"s1": "no row has the id 418"}


def test_a_sheet_of_ones_own(fill):
    export = "Name,Login,P1\nAda,ada,{}\nBob,7,{}\n"
    filled = fill(
        export.format("", ""), ["ada", "007"], "plain", id_column="login", column="P1", points=9
    )
    assert filled == export.format(9, 3)


@pytest.mark.parametrize(
    ("export", "students", "system", "why"),
    [
        (CANVAS, ["999"], "Canvas", "no row has the id 999"),
        (CANVAS, [Student("102", "anon", doubt="anonymous")], "Canvas", "anonymous"),
        (CANVAS, ["jose", "JOSE"], "plain", "s1 and s2 fit the same row"),
        (CANVAS, ["jose", "102"], "plain", "s1 and s2 fit the same row"),
        (CANVAS.replace(",103,", ",102,"), ["102"], "Canvas", "2 rows have the id 102"),
        (CANVAS.replace("00419", "102"), ["102"], "plain", "2 rows have the id 102"),
        (CANVAS.replace("CS 611,7.00", "CS,611,7.00"), ["102"], "Canvas", "no row has the id 102"),
        (
            MOODLE,
            [Student("103", "Team Blue")],
            "Moodle",
            "the id 103 is that of Participant 103 Alan Turing",
        ),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_a_doubtful_match_gets_no_mark(fill, export, students, system, why):
    filled = fill(export, ["101", *students], system)
    assert fill.placing.unplaced["s1"] == why
    assert list(fill.filled.written) == ["s0"] and "16.67" not in filled


def test_moodle_names_need_not_be_spelt_alike(fill):
    students = [Student("101", "Lovelace A"), Student("102", "Jose Nunez")]
    assert fill(MOODLE, students, "Moodle") == CASES["Moodle"][2]


def test_a_student_in_two_sections_has_the_mark_in_both(fill):
    export = CANVAS + '"Lovelace, Ada",101,00417,ada@example.edu,Lab,9.50,,95.00\n'
    assert fill(export, ["101"]).count("9.50,50,") == 2


def test_only_a_mark_from_an_earlier_run_is_replaced_unless_the_rubric_says(fill):
    export = (
        CANVAS.replace("9.50,", "9.50,45.00").replace("7.00,", "7.00,0").replace("EX,", "EX,EX")
    )
    ids = ["101", "102", "103"]
    assert fill(export, ids, ours={("s1", 45.0)}) == export
    assert fill.filled.kept["s0"] == "it already has 45.00, where this run gives 50"
    assert fill(export, ids, ours={("s0", 45.0)}) == export.replace("45.00", "50")
    assert set(fill.filled.kept) == {"s1", "s2"}
    assert fill(export, ids, replace=True).count("16.67") == 2
    fill(CASES["Canvas"][2], ids[:2])
    assert fill.filled.kept == {}


@pytest.mark.parametrize("column", ["Quiz 1", "quiz 1 (501)", "501"])
def test_the_rubric_names_the_column(fill, column):
    assert fill(CANVAS.replace("9.50", ""), ["101"], column=column) == CANVAS.replace("9.50", "10")


@pytest.mark.parametrize(
    ("row", "options", "mark"),
    [
        ("", {}, "3"),
        ("", {"points": 20}, "20"),
        ("Points Possible,,,0\n", {}, "3"),
        ("Points Possible,,,5.0E+01\n", {}, "50"),
        ("Puntos posibles,,,12.5\n", {}, "12.5"),
        ('Points Possible,,,"1,000.00"\n', {}, "1000"),
    ],
)
def test_marks_are_scaled_to_the_columns_points(fill, row, options, mark):
    export = f"Student,ID,Section,Lab (1)\n{row}Ada,101,A,"
    assert fill(export, ["101"], **options) == export + mark


@pytest.mark.parametrize(
    ("export", "options", "message"),
    [
        (
            CANVAS.replace("Gold Chase", "Game"),
            {},
            r'several columns.*\[gradebook\].*column = "Quiz 1 \(501\)"',
        ),
        (CANVAS.replace("Gold Chase", "Gold Chase essay"), {}, "several columns"),
        (CANVAS.replace("Quiz 1", "Gold Chase 1"), {}, "several columns"),
        (CANVAS, {"column": "Lab"}, "has no column 'Lab'.*It has: Quiz 1"),
        (CANVAS.replace("(50", "[50"), {}, "no assignment's column"),
        (CANVAS.replace("50.00", '"1,000"'), {}, "cannot tell what '1,000' points means"),
        (CANVAS.replace(",101,", ",1.01E+2,"), {}, "nobody in the download is in"),
        (BLACKBOARD.replace("50 Score] |502", "50 Letter] |502"), {}, "does not hold points"),
        (MOODLE.replace("Maximum Grade", "Scale"), {}, "does not hold points"),
        (MOODLE.replace("50.00", "20.00", 1), {}, "cannot tell what '20.00/50.00' points means"),
        (MOODLE, {}, "the download is from Canvas, but .* from Moodle"),
        ("Name,Mark\nAda,\n", {}, "set id_column and column"),
        ("Name,Mark\nAda,\n", {"id_column": "Name"}, "name one, as in"),
        ("Name,Mark\nAda,\n", {"id_column": "Login"}, "has no column 'Login'"),
        ("", {}, "is not a Canvas"),
        ("Username,Mark\nada,\n", {}, "set id_column and column"),
        ("Username,Last Access\nada,\n", {}, "no assignment's column"),
        ("Login,,Mark\nada,,\n", {"id_column": "Login"}, "It has: Mark$"),
        (
            CANVAS.replace("Quiz 1", "Project 2: Gold Chase"),
            {"column": "Project 2: Gold Chase"},
            "several",
        ),
        (zipped({"xl/workbook.xml": b""}), {}, "save the gradebook as CSV"),
        (CANVAS.encode("utf-16")[:-1], {}, "damaged or is not text"),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_what_is_unclear_is_refused_with_the_way_out(fill, export, options, message):
    with pytest.raises(Refusal, match=message):
        fill(export, ["101"], **options)


@settings(max_examples=100)
@given(
    st.lists(st.lists(st.text('a,;\t"\r\né '), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_a_sheet_reads_as_the_csv_module_does(rows, delimiter, quoting):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows(rows)
    sheet = Sheet(saved.getvalue().encode(), delimiter)
    assert [[c.text for c in row] for row in sheet.rows[:-1]] == [
        [t.strip() for t in r] for r in rows
    ]
    changed = sheet.with_column(1, {0: "1,5"}).decode()
    rows[0][1] = "1,5"
    assert list(csv.reader(io.StringIO(changed, newline=""), delimiter=delimiter)) == rows
