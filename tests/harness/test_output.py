"""A report replaces only an earlier one, and is written whole or not at all."""

import os
import resource
import signal
from pathlib import Path

import pytest

from harness.grading.results import Grade, Result
from harness.report import output
from harness.report.files import FORMATS
from harness.spec.failure import Refusal


def report(kind, status="pass"):
    grade = Grade("café", [Result("start", "core", "It starts.", status, "[it did]", 1, 0)])
    return FORMATS[kind].make([grade], -7).encode()


@pytest.mark.parametrize("kind", FORMATS)
def test_a_report_replaces_only_an_empty_file_or_its_own_kind(tmp_path, kind):
    path = tmp_path / "file"
    for content in [b"", report(kind), report(kind, "error")]:
        path.write_bytes(content)
        output.check_path(kind, path)
    others = [report(other) for other in FORMATS if other != kind]
    for content in [b"3\n* *\n", b"int main() {}", b"{}", b"name,score\n", b"\n", *others]:
        path.write_bytes(content)
        with pytest.raises(Refusal, match="not an earlier report"):
            output.check_path(kind, path)
    assert list(tmp_path.iterdir()) == [path]


def test_a_csv_from_before_the_byte_order_mark_is_replaced(tmp_path):
    (tmp_path / "old").write_bytes(report("csv")[3:])
    output.check_path("csv", tmp_path / "old")


def test_a_write_that_fails_keeps_the_old_report(tmp_path):
    path = tmp_path / "grades.csv"
    path.write_bytes(b"old")
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limit[1]))
    try:
        with pytest.raises(OSError):
            output.write_whole(path, bytes(2 << 20))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


def test_a_link_stays_a_link_and_a_private_file_stays_private(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    output.write_whole(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "real").read_bytes() == b"new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_a_report_that_root_replaces_keeps_its_owner(tmp_path):
    (path := tmp_path / "grades.csv").touch()
    os.chown(path, 1234, 5678)
    output.write_whole(path, b"new")
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    output.check_paths({"csv": tmp_path / "pipe", "json": Path(os.devnull)}, [])
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        output.write_whole(tmp_path / "pipe", b"through")
        assert reader.read() == b"through" and (tmp_path / "pipe").is_fifo()
