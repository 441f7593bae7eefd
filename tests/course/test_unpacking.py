"""One student's files, however they were packed, and what is refused."""

import errno
import gzip
import os
import tarfile
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.course import archives, submission
from harness.course.archives import Allowance, Unreadable
from harness.course.systems.base import Student
from tests.course.support import GAME, Link, tarred, tree, write, zipped

WORK = {"game.cpp": GAME, "lib/board.h": b"// board"}
OLD, NEW = b"int main() { return 1; }", b"int main() { return 2; }"


def unpack_in(top, files, renamed=False, ordered=False):
    """The files that come out, and the notes. With `ordered`, they came in the order given."""
    found = archives.in_folder(write(top / "in", files), Allowance(10**6, ""))
    if ordered:
        found = [replace(file, order=1 + list(files).index(str(file.path))) for file in found]
    (top / "out").mkdir()
    unpacked = submission.unpack(Student("", "", found), top / "out", renamed)
    return tree(top / "out"), unpacked


@pytest.fixture
def unpack(tmp_path):
    def unpack(files, **options):
        result, unpacked = unpack_in(Path(tempfile.mkdtemp(dir=tmp_path)), files, **options)
        unpack.notes, unpack.digest = unpacked.notes, unpacked.digest
        return result

    return unpack


@pytest.mark.parametrize(
    "files",
    [
        WORK,
        {"a.zip": zipped(WORK)},
        {"a.ZIP": zipped(WORK, zipfile.ZIP_LZMA)},
        {"a.tar": tarred(WORK, "")},
        {"a.tgz": tarred(WORK)},
        {"a.tar.bz2": tarred(WORK, "bz2")},
        {"a.tar.xz": tarred(WORK, "xz")},
        {"a.tar.gz": tarred(WORK, "")},
        {"a.zip": tarred(WORK)},
        {"project": zipped(WORK)},
        {"project": tarred(WORK)},
        {"project": tarred(WORK, "")},
        {"a.tar.gz": gzip.compress(tarred(WORK))},
        {"a.zip": zipped({"b.tgz": tarred({"c.zip": zipped(WORK)})})},
        {"game.cpp.gz": gzip.compress(GAME), "lib/board.h": b"// board"},
        {"a.zip": zipped({"game.cpp": GAME, "lib\\": b"", "lib\\board.h": b"// board"})},
        {"a.tgz": tarred({f"./{name}": content for name, content in WORK.items()})},
        {"a.tgz": tarred([("game.cpp", OLD), *WORK.items()])},
        {"game.cpp": GAME, "lib.zip": zipped({"lib/board.h": b"// board"})},
        {
            "a.zip": zipped(
                WORK | {"__MACOSX/._game.cpp": b"x", "lib/._a.zip": b"x", ".DS_Store": b""}
            )
        },
        WORK | {".git/objects/pack.zip": b"x", "Thumbs.db": b"x"},
    ],
)
def test_any_packing_gives_the_same_files_and_digest(unpack, files):
    unpack(WORK)
    clean = unpack.digest
    assert unpack(files) == WORK
    assert unpack.digest == clean


def test_the_digest_follows_each_name_and_byte(unpack):
    digests = set()
    for files in [
        WORK,
        WORK | {"game.cpp": NEW},
        WORK | {"map.txt": b""},
        {"main.cpp": GAME},
        {"game.cpp": GAME},
    ]:
        unpack(files)
        digests.add(unpack.digest)
    assert len(digests) == 5


def test_names_in_any_alphabet_survive_a_zip_that_does_not_say_utf8(unpack):
    name = "игра.cpp".encode()
    data = zipped({"x" * len(name): GAME}).replace(b"x" * len(name), name)
    assert unpack({"a.zip": data}) == {"игра.cpp": GAME}


def test_a_document_is_not_taken_for_an_archive(unpack):
    files = {"game.cpp": GAME, "report.docx": zipped({"word/a.xml": b""})}
    assert unpack(files) == files


def test_archives_that_share_names_are_kept_apart(unpack):
    files = unpack(
        {"one.zip": zipped({"game.cpp": OLD}), "two.zip": zipped({"game.cpp": NEW, "a.h": b""})}
    )
    assert files == {"game.cpp": OLD, "two.zip/game.cpp": NEW, "two.zip/a.h": b""}
    assert "There are programs in ./, two.zip/;" in unpack.notes[0]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"game-1.cpp": NEW, "Map-2.h": b"h", "Makefile-1": b"m"},
            {"game.cpp": NEW, "Map.h": b"h", "Makefile": b"m"},
        ),
        ({"game.cpp": OLD, "game-1.cpp": NEW}, {"game.cpp": NEW}),
        ({"game-9.cpp": OLD, "game-10.cpp": NEW}, {"game.cpp": NEW}),
        ({"game.cpp": OLD, "game (1).cpp": NEW}, {"game.cpp": NEW}),
        (
            {"game.cpp": OLD, "game-1.cpp": NEW, "Makefile": b"game: game.cpp"},
            {"game.cpp": NEW, "Makefile": b"game: game.cpp"},
        ),
        (
            {"a.tar.gz": tarred({"old.cpp": OLD}), "a.tar-1.gz": tarred({"new.cpp": NEW})},
            {"new.cpp": NEW},
        ),
        ({"a.zip": b"damaged", "a-1.zip": zipped({"new.cpp": NEW})}, {"new.cpp": NEW}),
    ],
)
@pytest.mark.parametrize("ordered", [True, False])
def test_a_file_handed_in_again_counts_under_its_first_name(unpack, files, expected, ordered):
    assert unpack(files, renamed=True, ordered=ordered) == expected


def test_the_time_of_handing_in_outranks_the_number(unpack):
    files = unpack({"game-1.cpp": OLD, "game.cpp": NEW}, renamed=True, ordered=True)
    assert files == {"game.cpp": NEW}
    assert unpack.notes == ["game.cpp counts in place of game-1.cpp."]


@pytest.mark.parametrize(
    "files",
    [
        {"game.cpp": b'#include "part-1.h"\n' + GAME, "part-1.h": b""},
        {"stage-2.cpp": GAME, "Makefile": b"game: stage-2.o"},
        {"game.cpp": GAME, "part-1.cpp": b"int one;", "part-2.cpp": b"int two;"},
        {"game.cpp": GAME, "src/game-1.cpp": OLD},
    ],
)
def test_a_number_of_the_students_own_is_kept(unpack, files):
    assert unpack(files, renamed=True) == files


def test_a_plain_folder_keeps_its_numbers(unpack):
    files = {"game.cpp": OLD, "game-1.cpp": NEW}
    assert unpack(files) == files


def test_only_two_programs_or_a_plain_name_make_unlike_files_one(unpack):
    one, two = b"int one;\nint more;", b"int two;\nint less;"
    game = {"game.cpp": GAME}
    assert unpack(game | {"a.cpp": one, "a-1.cpp": two}, renamed=True) == game | {"a.cpp": two}
    assert unpack(game | {"a-1.h": one, "a-2.h": two}, renamed=True) == game | {"a.h": two}
    longer = one + b"\n1\n2\n3"
    assert unpack(game | {"a-1.cpp": one, "a-2.cpp": longer}, renamed=True) == game | {
        "a.cpp": longer
    }
    parts = {"part-1.cpp": GAME, "part-2.cpp": two}
    assert unpack(parts, renamed=True) == parts
    assert "game.cpp" in unpack({"game-1.cpp": GAME, "log.txt": b"game-1"}, renamed=True)


def test_a_loose_file_corrects_nothing_unless_it_is_later_code_that_differs(unpack):
    pack = {"a.zip": zipped({"p/game.cpp": OLD, "p/notes.txt": b"1"})}
    assert unpack(pack | {"game.cpp": NEW}, renamed=True)["p/game.cpp"] == OLD
    files = unpack(pack | {"game.cpp": OLD, "notes.txt": b"2"}, renamed=True, ordered=True)
    assert (files["p/notes.txt"], unpack.notes) == (b"1", [])


def test_the_later_of_two_archives_counts(unpack):
    files = {"try.zip": zipped({"a.cpp": OLD, "a.h": b""}), "final.zip": zipped({"b.cpp": NEW})}
    files["maps.zip"] = zipped({"map.txt": GAME})
    assert unpack(files, renamed=True, ordered=True) == {"b.cpp": NEW, "map.txt": GAME}
    assert unpack.notes == ["final.zip counts in place of try.zip."]


def test_a_correction_replaces_the_file_in_the_archive_unless_it_is_older(unpack):
    pack, loose = {"a.zip": zipped({"p/game.cpp": OLD})}, {"game.cpp": NEW}
    assert unpack(pack | loose, renamed=True, ordered=True) == {"p/game.cpp": NEW}
    assert unpack.notes == ["game.cpp counts in place of the one in a.zip."]
    assert unpack(loose | pack, renamed=True, ordered=True) == {"p/game.cpp": OLD}


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_no_path_or_link_leads_out(tmp_path, pack):
    secret = write(tmp_path / "other", {"secret": b"theirs"})
    members = [
        ("../../up.txt", b"1"),
        (f"{secret}/absolute.txt", b"2"),
        ("C:\\drive.txt", b"3"),
        ("door", Link(secret)),
        ("door/secret", b"4"),
        ("peek", Link("../../other/secret")),
        ("game.cpp", GAME),
    ]
    files, _ = unpack_in(tmp_path / "scratch", {"a.zip": pack(members)})
    assert sorted(files.values()) == [b"1", b"2", b"3", b"4", GAME]
    assert tree(secret) == {"secret": b"theirs"}
    assert sorted(os.listdir(tmp_path)) == ["other", "scratch"]
    assert sorted(os.listdir(tmp_path / "scratch")) == ["in", "out"]
    assert not any(path.is_symlink() for path in (tmp_path / "scratch/out").rglob("*"))


@pytest.mark.parametrize("pack", [None, zipped, tarred])
def test_a_link_to_the_students_own_file_becomes_a_copy(unpack, pack):
    files = {"real/game.cpp": GAME, "src": Link("real"), "a.cpp": Link("b.cpp")}
    files |= {"b.cpp": Link("real/game.cpp"), "real/up": Link(".."), "Map.h": Link("/course/Map.h")}
    names = ["real/game.cpp", "src/game.cpp", "a.cpp", "b.cpp"]
    assert unpack({"a.zip": pack(files)} if pack else files) == dict.fromkeys(names, GAME)


def test_a_hard_link_is_a_copy_and_a_device_is_nothing(unpack):
    hard, pipe = tarfile.TarInfo("b/copy.cpp"), tarfile.TarInfo("pipe.cpp")
    hard.type, hard.linkname, pipe.type = tarfile.LNKTYPE, "a/game.cpp", tarfile.FIFOTYPE
    files = unpack({"a.tgz": tarred([("a/game.cpp", GAME), (hard, b""), (pipe, b"")])})
    assert files == {"a/game.cpp": GAME, "b/copy.cpp": GAME}


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"game.cpp": GAME})


def bzip2_stating(method=zipfile.ZIP_BZIP2, size=None):
    data = bytearray(zipped({"game.cpp": GAME}, zipfile.ZIP_BZIP2))
    entry = data.index(b"PK\x01\x02")
    data[entry + 10], data[entry + 24] = method, size or len(GAME)
    return bytes(data)


def encrypted():
    data = bytearray(zipped(WORK))
    data[data.index(b"PK\1\2") + 8] |= 1
    return bytes(data)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "It holds no files"),
        ({"a.zip": zipped({"__MACOSX/._a.cpp": b""})}, "It holds no files"),
        ({"essay.pdf": b"%PDF"}, "no C.. source, only essay.pdf"),
        ({"a.zip": b""}, "a.zip cannot be opened: it is empty"),
        ({"game.cpp": GAME, "a.rar": b"Rar!"}, "a.rar cannot be opened: it is not a zip"),
        ({"a.zip": zipped(WORK)[:-30]}, "a.zip cannot be opened: it is damaged"),
        ({"a.zip": zipped(WORK, 0).replace(b"main", b"mane")}, "game.cpp cannot be opened"),
        ({"a.tgz": tarred(WORK)[:-6]}, "a.tgz cannot be opened: it is damaged"),
        ({"a.tar": tarred(WORK, "")[:1024]}, "a.tar cannot be opened: it is damaged"),
        ({"a.zip": encrypted()}, "it needs a password"),
        ({"a.zip": bzip2_stating(method=9)}, "uncommon method"),
        ({"a.zip": bzip2_stating(size=3)}, "game.cpp cannot be opened: it is damaged"),
        ({"game.cpp": Link("../ada/game.cpp")}, "game.cpp is a link to a file that was not"),
        ({"a.cpp": Link("b.cpp"), "b.cpp": Link("a.cpp")}, "is a link"),
        ({"a.zip": zipped({"x" * 300 + ".cpp": GAME})}, "cannot be unpacked under that name"),
        ({"a.zip": zipped({"a": b"", "a/game.cpp": GAME})}, "cannot be unpacked under that name"),
        ({"a.zip": zipped({"ada_1_5_a.zip": b"", "bob_2_6_a.zip": b""})}, "several students"),
        ({f"A_{n}_assignsubmission_file/a.cpp": GAME for n in "12"}, "several students"),
        ({f"A_{n}_attempt_2025-03-01-09-00-00_a.cpp": GAME for n in "ab"}, "several students"),
        ({f"anon_{code}_1_a.cpp": GAME for code in ("aB", "cD")}, "several students"),
        ({"game.cpp": GAME, "game.h": Link("../ada/game.h")}, "game.h is a link"),
        ({f"{n}.txt": b"" for n in range(4)}, "only 0.txt, 1.txt, 2.txt and 1 more"),
        ({f"{n}.txt": b"" for n in range(3)}, r"only 0.txt, 1.txt, 2.txt\."),
        ({"game.cpp": b""}, "no main function in game.cpp"),
        ({"Map.cpp": b"Map::Map() {}", "game.pdf": b""}, "no main function in Map.cpp"),
        ({"game.cpp": rb"{\rtf1 int main() \{\}}"}, "saved as rich text"),
        ({"game.cpp": bytes(9 << 20)}, "8 MB of source"),
        ({"a.zip": nested(5)}, "more than 4 deep"),
        ({"a.zip": zipped({"d/" * 30 + "game.cpp": GAME})}, "more than 30 deep"),
        ({"a.zip": zipped({f"{n}.cpp": b"" for n in range(5001)})}, "more than 5,000 files"),
        ({"a.zip": zipped({f"{n}.zip": zipped({}) for n in range(50)})}, "more than 50 archives"),
        ({"a.zip": zipped({"ada_1_5_a.cpp": GAME, "bob_2_6_a.cpp": GAME})}, "several students"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_opened_is_refused_by_name(unpack, files, message):
    with pytest.raises(Unreadable, match=message):
        unpack(files)


def test_a_zip_that_uses_bzip2(unpack):
    inner = zipped({"game.cpp": GAME, "empty.h": b""}, zipfile.ZIP_BZIP2)
    files = unpack({"a.zip": zipped({"b.zip": inner}, zipfile.ZIP_BZIP2)})
    assert files == {"game.cpp": GAME, "empty.h": b""}


def test_the_stated_depth_itself_is_allowed(unpack):
    assert unpack({"a.zip": nested(4)}) == {"game.cpp": GAME}
    assert len(unpack({"d/" * 29 + "game.cpp": GAME})) == 1


def test_loose_files_and_the_copies_of_links_count_as_files(unpack, monkeypatch):
    monkeypatch.setattr(submission, "MOST_FILES", 3)
    three = {"src/a.cpp": GAME, "src/b.h": b"", "src/c.h": b""}
    clutter = {"a.zip": zipped({f".git/{n}": b"" for n in range(9)})}
    assert unpack(three) == three
    for files in [
        three | {"d.h": b""},
        {"src/a.cpp": GAME, "src/b.h": b"", "to": Link("src")},
        clutter,
    ]:
        with pytest.raises(Unreadable, match="more than"):
            unpack(files)


def test_numbered_backups_and_pictures_are_not_a_class(unpack):
    files = {"game_2024_11_a.cpp": GAME, "game_2025_1_b.cpp": GAME}
    files |= {"map_1_2_a.txt": b"", "shot_3_4_b.png": b""}
    assert unpack(files) == files


@pytest.mark.parametrize("name", ["A_1_assignsubmission_file/", "A_a_attempt_2025-03-01-09-00-00_"])
def test_ones_own_work_fetched_back_from_the_system_is_not_a_class(unpack, name):
    assert unpack({f"{name}a.cpp": GAME}) == {f"{name}a.cpp": GAME}


def test_odd_members_do_no_harm(unpack):
    members = [("/", b""), ("..", b"up"), ("game.cpp", GAME), ("link", Link("game.cpp"))]
    files = unpack({"a.zip": zipped([*members, ("link/x", b"")])})
    assert files == {"_": b"up", "game.cpp": GAME, "link/x": b""}


@pytest.mark.parametrize(
    "files",
    [
        {"big": bytes(2 << 20)},
        {"a.zip": zipped({"big": bytes(2 << 20)})},
        {"a.tgz": gzip.compress(tarred(WORK, "") + bytes(2 << 20))},
        {"a.zip": zipped({f"{n}.zip": zipped({"big": bytes(300_000)}) for n in range(4)})},
        {"big": bytes(300_000)} | {f"link{n}": Link("big") for n in range(4)},
    ],
    ids=["loose", "zip", "padding", "several", "links"],
)
def test_too_much_is_refused_before_any_of_it_is_written(tmp_path, monkeypatch, files):
    monkeypatch.setattr(submission, "MOST_BYTES", 1 << 20)
    with pytest.raises(Unreadable, match="more than 1 MB"):
        unpack_in(tmp_path, files | {"game.cpp": GAME})
    assert tree(tmp_path / "out") == {}


def test_a_full_disk_is_not_the_students_fault(unpack, monkeypatch):
    def full(path, mode="r", *arguments, real=Path.open, **options):
        if "x" in mode:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", full)
    with pytest.raises(OSError, match="No space"):
        unpack(WORK)


@settings(max_examples=150)
@given(st.sampled_from([zipped(WORK), tarred(WORK, "")[:3072], tarred(WORK, "xz")]), st.data())
def test_damage_anywhere_is_a_refusal_and_never_a_crash(packed, data):
    at = data.draw(st.integers(0, len(packed) - 1))
    damaged = packed[:at] + data.draw(st.binary(max_size=3)) + packed[at + 1 :]
    with tempfile.TemporaryDirectory() as top:
        try:
            files, _ = unpack_in(Path(top), {"a.zip": damaged})
        except Unreadable:
            return
    assert any(name.endswith(".cpp") for name in files)


def test_a_link_at_the_top_of_one_submission_is_not_followed_either(tmp_path):
    write(tmp_path, {"hidden.py": "secret"})
    files, _ = unpack_in(tmp_path, {"game.cpp": GAME, "peek": Link(tmp_path / "hidden.py")})
    assert files == {"game.cpp": GAME}
