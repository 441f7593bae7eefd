"""Who handed in what."""

import os
import tarfile
import tempfile
import unicodedata
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from harness.course import download, submission
from harness.course.archives import Unreadable
from harness.spec.failure import Refusal
from tests.course.support import GAME, Link, tarred, tree, write, zipped

FIRST, SECOND = "attempt_2025-03-01-09-00-00", "attempt_2025-03-02-08-00-00"


def owners(found):
    """Each student's files by label, while the download is open."""
    return {
        label: {str(file.path): file.read() for file in student.files if not file.is_folder}
        for label, student in found.students.items()
    }


@pytest.fixture(params=["zip", "tarball", "folder", "wrapped", "zip in a folder"])
def read(request, tmp_path):
    """Reads these files as a download, in each of the forms that it may come in."""

    def read(files, roster=()):
        top = Path(tempfile.mkdtemp(dir=tmp_path))
        path = top / "download"
        if request.param == "folder":
            write(path, files)
        elif request.param == "zip in a folder":
            write(path, {"submissions.zip": zipped(files), ".DS_Store": b""})
        elif request.param == "wrapped":
            wrapped = {f"Downloads/class/{name}": content for name, content in files.items()}
            path.write_bytes(zipped(wrapped | {"__MACOSX/class/._ada": b""}))
        else:
            files = (
                {name: content for name, content in files.items() if name[-1] != "/"}
                if request.param == "tarball"
                else files
            )
            path.write_bytes((zipped if request.param == "zip" else tarred)(files))
        with download.opened(path, roster) as found:
            found.files = owners(found)
            return found

    return read


def test_canvas(read):
    found = read(
        {
            "lovelaceada_101_9001_game.cpp": b"a",
            "lovelaceada_101_9002_bob_102_7_x.h": b"b",
            "lovelaceada_LATE_102_9003_game-1.cpp": b"c",
            "van_rossum2guido_103_9004_2024_11_v2.cpp": b"d",
            "山田太郎_104_9005_ゲーム.cpp": b"e",
            "_105_9006_game.cpp": b"f",
            "typist_LATE_106_text.html": b"g",
            "notes.txt": b"",
            "extra/game.cpp": b"",
        }
    )
    assert found.system == "Canvas"
    assert found.files == {
        "lovelaceada_101": {"game.cpp": b"a", "bob_102_7_x.h": b"b"},
        "lovelaceada_102": {"game-1.cpp": b"c"},
        "van_rossum2guido_103": {"2024_11_v2.cpp": b"d"},
        "山田太郎_104": {"ゲーム.cpp": b"e"},
        "105": {"game.cpp": b"f"},
        "typist_106": {"text.html": b"g"},
    }
    assert {s.id for s in found.students.values() if s.late} == {"102", "106"}
    assert [file.order for file in found.students["lovelaceada_101"].files] == [9001, 9002]
    assert found.unplaced == ["extra", "notes.txt"]


def test_an_anonymous_code_is_never_taken_for_an_id(read):
    found = read(
        {
            "anon_aB3xQ_1_game.cpp": b"a",
            "LATE_anon_ab3xq_2_game.cpp": b"b",
            "anon_12345_3_a.cpp": b"c",
        }
    )
    assert [(s.id, s.late, bool(s.doubt)) for s in found.students.values()] == [
        ("12345", False, True),
        ("ab3xq", True, True),
        ("aB3xQ", False, True),
    ]
    assert len({label.casefold() for label in found.students}) == 3
    numbered = read({"anon_101_1_game.cpp": b"a", "anon_102_2_game.cpp": b"b"})
    assert [(s.id, s.doubt) for s in numbered.students.values()] == [("101", ""), ("102", "")]


def test_moodle(read):
    found = read(
        {
            "Ada Lovelace_11_assignsubmission_file_/src/game.cpp": b"a",
            "Ada Lovelace_11_assignsubmission_onlinetext_/onlinetext.html": b"b",
            "Ada Lovelace_12_assignsubmission_file/game.cpp": b"c",
            "Zoë O'Neil_13_assignsubmission_file_x_11_assignsubmission_file_.cpp": b"d",
            "محمد علي_14_assignsubmission_file_game.cpp": b"e",
        }
    )
    assert (found.system, found.unplaced) == ("Moodle", [])
    assert found.files == {
        "Ada_Lovelace_11": {"src/game.cpp": b"a", "onlinetext.html": b"b"},
        "Ada_Lovelace_12": {"game.cpp": b"c"},
        "Zoë_O_Neil_13": {"x_11_assignsubmission_file_.cpp": b"d"},
        "محمد_علي_14": {"game.cpp": b"e"},
    }


def test_blackboard(read):
    found = read(
        {
            f"HW_1_ann_lee_{FIRST}.txt": b"Name: Ann (Annie) Lee (ann_lee)\r\nAssignment: HW_1\r\n",
            f"HW_1_ann_lee_{FIRST}_old.cpp": b"a",
            f"HW_1_ann_lee_{SECOND}_game.cpp": b"b",
            f"HW_1_ann_lee_{SECOND}_map.txt": b"c",
            f"HW_1_12345_{FIRST}_game.cpp": b"d",
            f"HW_1_12345_{SECOND}.txt": b"Name: Somebody Else (ann_lee)\n",
            f"HW_1_lee_{FIRST}.txt": b"Name: Bo Lee (lee)\n",
        }
    )
    assert (found.system, found.unplaced) == ("Blackboard", [])
    assert [(s.id, s.name, s.doubt) for s in found.students.values()] == [
        ("12345", "12345", ""),
        ("ann_lee", "Ann (Annie) Lee", ""),
        ("lee", "Bo Lee", ""),
    ]
    assert list(found.files.values()) == [
        {"game.cpp": b"d"},
        {"game.cpp": b"b", "map.txt": b"c"},
        {},
    ]
    assert found.students["12345"].notes == ["Of 2 attempts, that of 2025-03-01-09-00-00 counts."]


@pytest.mark.parametrize(
    ("owners", "roster", "expected"),
    [
        (["Gold Chase_ann_lee", "Gold Chase_bo"], [], {"ann_lee", "bo"}),
        (["HW_1_s_1", "HW_1_s_2"], ["S_1", "s_2", "1"], {"s_1", "s_2"}),
        (["HW_ann_lee"], ["ann_lee", "bo"], {"ann_lee"}),
        (["HW_ann_lee"], ["ann_lee", "lee"], set()),
    ],
)
def test_blackboard_without_receipts(read, owners, roster, expected):
    found = read({f"{owner}_{FIRST}_game.cpp": GAME for owner in owners}, roster)
    assert len(found.students) == len(owners)
    assert {s.id for s in found.students.values() if not s.doubt} == expected


def test_plain(read):
    pack = zipped({"game.cpp": GAME})
    found = read(
        {
            "ada/src/game.cpp": b"a",
            "ada.zip": pack,
            "bo.b.tar.gz": pack,
            "cy.rar": b"c",
            "dee/essay.pdf": b"d",
            "eve_2025_1_hw.zip": pack,
            "stray.cpp": b"",
        }
    )
    assert (found.system, found.unplaced) == ("plain", ["stray.cpp"])
    assert found.files == {
        "ada": {"src/game.cpp": b"a"},
        "ada~2": {"ada.zip": pack},
        "bo.b": {"bo.b.tar.gz": pack},
        "cy": {"cy.rar": b"c"},
        "dee": {"essay.pdf": b"d"},
        "eve_2025_1_hw": {"eve_2025_1_hw.zip": pack},
    }


@pytest.mark.parametrize(
    "names", [["ada_2025_1_hw", "bob_2025_1_hw"], ["cs_611_1001_ada", "cs_611_1002_bob"]]
)
def test_plain_names_with_numbers_are_not_merged_as_canvas(read, names):
    found = read({f"{name}.zip": zipped({"game.cpp": GAME}) for name in names})
    assert (found.system, list(found.students)) == ("plain", names)


@pytest.mark.parametrize(
    "files",
    [
        {"ada/game.cpp": GAME},
        {"ada/src/game.cpp": GAME, "ada/test/test.cpp": GAME},
        {"ada/game.cpp": GAME, "ada/old/game.cpp": GAME},
        {"ada/project/game.cpp": GAME},
        {"ada/ada/": b""},
        {"ada/project/game.cpp": GAME, "ada/report/a.pdf": b""},
        {"ada/project/game.cpp": GAME, "ada/lib/a.cpp": b""},
        {"ada.zip": zipped({"project/game.cpp": GAME})},
        {"ada.zip": b"damaged"},
    ],
)
def test_a_class_of_one(tmp_path, files):
    with download.opened(write(tmp_path, files)) as found:
        assert list(found.students) == ["ada"]


def test_an_empty_folder_is_a_student_and_the_instructors_files_are_not(tmp_path):
    write(tmp_path / "elsewhere", {"game.cpp": GAME})
    files = {"ada/": b"", "bob/.DS_Store": b"", "cy": Link("../elsewhere"), "gone": Link("nowhere")}
    top = write(tmp_path / "class", files | {"marks/grades.csv": b"", "rubric.toml": b""})
    own = [top.resolve() / "marks", top.resolve() / "rubric.toml"]
    with download.opened(top, leaving_out=own) as found:
        assert owners(found) == {"ada": {}, "bob": {}, "cy": {"game.cpp": GAME}}
        assert found.unplaced == ["gone"]


def test_a_folder_that_cannot_be_read_is_not_an_empty_one(tmp_path, monkeypatch):
    def scandir(path, real=os.scandir):
        if Path(path).name == "src":  # root could read it whatever its mode
            raise PermissionError(13, "Permission denied")
        return real(path)

    top = write(tmp_path / "class", {"ada/a.cpp": GAME, "ada/src/b.cpp": GAME})
    monkeypatch.setattr(os, "scandir", scandir)
    with download.opened(top) as found, pytest.raises(Unreadable, match="Permission denied"):
        submission.unpack(found.students["ada"], write(tmp_path / "out", {}))
    with pytest.raises(PermissionError), download.opened(top / "ada/src"):
        pass


def test_a_students_link_never_reaches_a_classmate(tmp_path):
    top = write(tmp_path / "class", {"ada/game.cpp": GAME, "bob/game.cpp": Link("../ada/game.cpp")})
    with download.opened(top) as found, pytest.raises(Unreadable, match="is a link"):
        submission.unpack(found.students["bob"], tmp_path / "out")


def test_an_empty_folder_in_a_tarball_is_a_student(tmp_path):
    folder = tarfile.TarInfo("bob")
    folder.type = tarfile.DIRTYPE
    write(tmp_path, {"a.tgz": tarred([("ada/game.cpp", GAME), (folder, b"")])})
    with download.opened(tmp_path / "a.tgz") as found:
        assert list(found.students) == ["ada", "bob"]


def test_one_canvas_student(read):
    found = read({"ada_101_1_game.zip": b"a", "ada_101_2_game.h": b"b"})
    assert found.files == {"ada_101": {"game.zip": b"a", "game.h": b"b"}}


@pytest.mark.parametrize(
    ("files", "labels"),
    [
        ({"a/game.cpp": GAME, "a/x.txt": b"", "b.1.tar/game.cpp": GAME}, ["a", "b.1.tar"]),
        ({"a.zip": b"", "b.zip": b"", "stray.cpp": b""}, ["a", "b"]),
        ({"c_6_1_a/game.cpp": GAME, "c_6_2_b/game.cpp": GAME}, ["c_6_1_a", "c_6_2_b"]),
    ],
)
def test_small_plain_classes(read, files, labels):
    assert list(read(files).students) == labels


def test_numbered_trial_copies_are_a_class(tmp_path):
    with download.opened(write(tmp_path, {"test1/a.cpp": GAME, "test2/a.cpp": GAME})) as found:
        assert list(found.students) == ["test1", "test2"]


def test_a_class_with_no_sources_is_still_a_class(tmp_path):
    with download.opened(write(tmp_path, {"ada/a.pdf": b""})) as found:
        assert list(found.students) == ["ada"]


def test_a_blackboard_name_from_another_assignment_is_in_doubt(read):
    files = {f"HW_ann_{FIRST}.txt": b"Name: Ann (ann)", f"Lab_bo_{FIRST}_game.cpp": GAME}
    found = read(files)
    assert [(s.id, bool(s.doubt), s.notes) for s in found.students.values()] == [
        ("ann", False, []),
        ("Lab_bo", True, []),
    ]


def test_one_students_trouble_in_the_download_stays_theirs(tmp_path):
    members = [
        ("ada/game.cpp", GAME),
        ("bob/game.cpp", b"spoilt"),
        ("bob/../ada/game.cpp", b"bob's"),
        ("../ada/game.cpp", b"nobody's"),
        ("ada/game.cpp", GAME),
        ("cy/game.cpp", b"one"),
        ("cy/game.cpp", b"two"),
    ]
    write(tmp_path, {"a.zip": zipped(members, 0).replace(b"spoilt", b"SPOILT")})
    with download.opened(tmp_path / "a.zip") as found:
        assert found.unplaced == ["../ada/game.cpp"]
        submission.unpack(found.students["ada"], tmp_path / "ada")
        assert tree(tmp_path / "ada") == {"game.cpp": GAME}
        for label, message in [("bob", "damaged"), ("cy", "two different files")]:
            with pytest.raises(Unreadable, match=message):
                submission.unpack(found.students[label], tmp_path / label)


@pytest.mark.parametrize(
    ("files", "name", "message"),
    [
        ({}, "missing.zip", "there is no archive or folder"),
        ({"a.zip": b"<html>Log in</html>"}, "a.zip", "not a zip or a tarball"),
        ({"a.zip": zipped({"ada/a.cpp": GAME})[:-9]}, "a.zip", "damaged or cut short"),
        ({}, ".", "found no class"),
        (
            {"game.cpp": GAME, "Makefile": b"", "maps/a.txt": b"", "lib/b.cpp": b""},
            ".",
            "found no class",
        ),
    ],
)
def test_what_is_no_download_is_refused(tmp_path, files, name, message):
    with pytest.raises(Refusal, match=message), download.opened(write(tmp_path, files) / name):
        pass


@pytest.mark.parametrize("limit", ["MOST_FILES", "MOST_BYTES"])
def test_a_download_past_its_limits_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(download, limit, 1)
    write(tmp_path, {"a.tgz": tarred({"ada/a.cpp": GAME, "bob/a.cpp": GAME})})
    with pytest.raises(Refusal, match="more than"), download.opened(tmp_path / "a.tgz"):
        pass


def test_so_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "MOST_FILES", 1)
    with pytest.raises(Refusal, match="more than"), download.opened(write(tmp_path, {"a/b": ""})):
        pass


@settings(max_examples=60)
@given(
    st.lists(
        st.text("aAéÉe\u0301_ .<\n山~2-" + "z" * 3, min_size=1, max_size=4), min_size=2, unique=True
    ),
    st.sampled_from([1, 90]),
)
def test_nobody_is_dropped_or_merged_and_each_label_is_a_safe_name(names, stretch):
    names = [name * stretch + "x" for name in names]
    assume(not any(name.startswith("._") for name in names))  # which is clutter
    files = {f"{name}/game.cpp": name.encode() for name in names}
    with tempfile.TemporaryDirectory() as top:
        write(Path(top), {"a.zip": zipped(files)})
        with download.opened(Path(top, "a.zip")) as found:
            work = {s.id: s.files[0].read().decode() for s in found.students.values()}
            labels = list(found.students)
    assert work == {name: name for name in names}
    assert len({unicodedata.normalize("NFC", label).casefold() for label in labels}) == len(files)
    for label in labels:
        assert label[0] not in ".-" and len(label.encode()) < 200 and not set(label) & set("/<\n ")
