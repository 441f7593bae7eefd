"""The bundle, set up and run as Gradescope would, in a throwaway copy of this Debian or Ubuntu.

The copy is an overlay in memory, in namespaces of its own, so the system itself is not changed.
These tests need root and the package mirrors. They run if IMAGE_PYTHON names a Python 3.10, which
becomes the copy's python3. IMAGE_COURSE may name another goldchase-course, such as a wheel's.
"""

import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.course.support import COURSE, reference, write, zipped

pytestmark = [
    pytest.mark.skipif("IMAGE_PYTHON" not in os.environ, reason="IMAGE_PYTHON is not set"),
    pytest.mark.timeout(1200),
]

MOUNT = """
mount -t tmpfs image "$1" && cd "$1" && mkdir upper work root
mount -t overlay image -o lowerdir=/,upperdir=upper,workdir=work root
mount -t proc proc root/proc
mount -t tmpfs -o mode=755 dev root/dev
for name in null zero random urandom; do cp -a /dev/$name root/dev/; done
mkdir root/dev/shm && mount -t tmpfs -o size=64m,noexec shm root/dev/shm
ln -s /proc/self/fd root/dev/fd
for file in /etc/hosts /etc/resolv.conf; do cat $file >root$file; done
mkdir -p "root$2" && mount --bind -o ro "$2" "root$2"
echo ready && read -r _
"""
# What Docker leaves to root. Without sys_admin, and in a chroot, nobody can make a namespace.
CAPABILITIES = """chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service
    net_raw sys_chroot mknod audit_write setfcap"""
RUBRIC = 'checks = ["core", "live"]\nload = ["own.py"]\nhidden = ["secret"]\n[marks]\nsecret = 5\n'
OWN = '''
from harness import MINE, check

@check("secret")
def swordfish(table):
    """The password is swordfish."""
    table.start(MINE).quit()
'''
# A game that reports what it can reach, in the one way that a student gets to read.
NOSY = r"""
#include <cstdio>
#include <unistd.h>
int main() {
  fprintf(stderr, "root=%d", getuid() == 0 || getgid() == 0);
  fprintf(stderr, " checks=%d", !access("/autograder/source/course/own.py", R_OK));
  fprintf(stderr, " results=%d", !access("/autograder/results", W_OK));
  fprintf(stderr, " harness=%d\n", !access("/opt/goldchase/bin", W_OK));
  return 1;
}
"""


class Image:
    def __init__(self, holder, folder):
        self.root = Path(f"/proc/{holder.pid}/root{folder}/root")
        spaces = f"/proc/{holder.pid}/ns"
        bounds = ",".join(["-all", *(f"+{name}" for name in CAPABILITIES.split())])
        self._enter = ["nsenter", f"--mount={spaces}/mnt", f"--ipc={spaces}/ipc"]
        self._enter += [f"--pid={spaces}/pid_for_children", "chroot", f"{folder}/root"]
        self._enter += ["setpriv", "--bounding-set", bounds, "bash", "-ec"]

    def run(self, script):
        environment = os.environ | {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "TMPDIR": "/tmp"}
        done = subprocess.run(
            [*self._enter, script], capture_output=True, text=True, env=environment
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def grade(self, files, script="./run_autograder"):
        for name in ("submission", "results"):
            shutil.rmtree(self.root / "autograder" / name, ignore_errors=True)
            write(self.root / "autograder" / name, files if name == "submission" else {})
        self.run(f"cd /autograder; {script}")
        return json.loads((self.root / "autograder/results/results.json").read_text())


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    course = write(tmp_path_factory.mktemp("course"), {"rubric.toml": RUBRIC, "own.py": OWN})
    command = [os.environ["IMAGE_COURSE"]] if "IMAGE_COURSE" in os.environ else COURSE
    subprocess.run([*command, "gradescope", "bundle.zip"], cwd=course, check=True)
    python, folder = Path(os.environ["IMAGE_PYTHON"]).resolve(), tmp_path_factory.mktemp("image")
    argv = ["unshare", "--mount", "--ipc", "--pid", "--kill-child", "bash", "-ec", MOUNT, "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*argv, folder, python.parents[1]], **pipes) as holder:
        assert holder.stdout.readline() == b"ready\n"
        image = Image(holder, folder)
        # Take away all that setup.sh must bring, so that it cannot lean on this machine.
        image.run("dpkg --purge --force-depends g++ make libncurses-dev bubblewrap 2>&1")
        image.run("apt-get update -qq; apt-get -qq -y --fix-broken remove")
        image.run(f"ln -sf {python} /usr/bin/python3")
        with zipfile.ZipFile(course / "bundle.zip") as bundle:
            bundle.extractall(image.root / "autograder/source")
        image.run("cd /autograder; install source/run_autograder .; bash source/setup.sh")
        yield image


def test_python3_is_still_the_images_own_and_namespaces_are_forbidden(image):
    assert image.run("python3 --version").startswith("Python 3.10.")
    image.run("! unshare --user true && ! unshare --mount true")


def test_a_correct_game_gets_full_marks_within_the_limits(image):
    measure = "import resource, os; os.system('./run_autograder'); usage = resource.getrusage(-1)"
    measure += "; assert usage.ru_maxrss < 600 << 10 and usage.ru_utime + usage.ru_stime < 150"
    results = image.grade({"game.zip": zipped(reference())}, f'python3 -c "{measure}"')
    assert results["score"] == sum(test["max_score"] for test in results["tests"]) > 30
    shown = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert len(shown) == len(results["tests"]) - 1
    assert "swordfish" not in json.dumps(results | {"tests": shown})


def test_a_fault_costs_marks_and_comes_with_a_hint(image):
    tests = image.grade(reference("wraps"))["tests"]
    (edges,) = [test for test in tests if test["name"].startswith("edges:")]
    assert edges["score"] == 0 and "Hint" in edges["output"] and "--source ." in edges["output"]


@pytest.mark.parametrize("trait", ["start:hang", "start:eat", "start:fork", "gold:stray-signal"])
def test_a_game_that_misbehaves_is_graded_and_leaves_nothing(image, trait):
    assert image.grade(reference(trait))["score"] > 0
    image.run("! pgrep --uid goldchase --runstates R,S,D,T && ! ls /dev/shm | grep .")


def test_neither_the_game_nor_the_compiler_can_reach_the_checks_or_the_results(image):
    assert "root=0 checks=0 results=0 harness=0" in str(image.grade({"game.cpp": NOSY}))
    including = '#include "/autograder/source/course/own.py"\nint main() {}'
    build = image.grade({"game.cpp": including})["tests"][0]
    assert "Permission denied" in build["output"] and "swordfish" not in build["output"]


@pytest.mark.parametrize(
    ("files", "script", "words"),
    [
        ({"game.rar": b"Rar!"}, "./run_autograder", "game.rar cannot be opened"),
        (reference(), "CXX=missing ./run_autograder", "did not finish"),
        (reference(), "sed 's/ 540 / 0.5 /' run_autograder | bash", "did not finish"),
    ],
    ids=["unreadable", "no compiler", "out of time"],
)
def test_whatever_happens_there_are_results_and_trouble_is_no_zero(image, files, script, words):
    results = image.grade(files, script)
    assert "score" not in results and words in results["output"]
