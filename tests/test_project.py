"""The project as a whole: the commands, and the manual's links and examples."""

import os
import re
import subprocess
import sys
import sysconfig
import textwrap
import tomllib
from pathlib import Path

import pytest

import goldchase

ROOT = Path(__file__).parents[1]
COMMANDS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["scripts"]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_a_version_and_one_line_for_wrong_usage(name):
    def run(option):
        command = Path(sysconfig.get_path("scripts"), name)
        return subprocess.run([command, option], capture_output=True, text=True)

    if sys.platform == "win32" and COMMANDS[name].startswith("harness."):
        refusal = run("--help")
        assert refusal.returncode == 2 and "WSL 2" in refusal.stderr
        return
    assert "examples" in run("--help").stdout.lower()
    assert run("--version").stdout == f"{name} {goldchase.__version__}\n"
    wrong = run("--no-such-option")
    assert (wrong.returncode, wrong.stdout, wrong.stderr.count("\n")) == (2, "", 1)


def test_the_manuals_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target, heading in re.findall(
            r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if heading:
                titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
                ]
                assert heading in slugs, f"{page.name}: {target}#{heading}"


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", ["maps", "mastermind"])
def test_the_manuals_transcripts_are_what_comes_out(page, tmp_path):
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    transcripts = re.findall(r"(?m)^((?: *\$ .*\n)+)((?:(?!```).+\n)*)", text)
    assert transcripts
    for commands, shown in transcripts:
        done = subprocess.run(
            re.sub(r"(?m)^ *\$ ", "", commands),
            shell=True,
            cwd=tmp_path,
            env=os.environ | {"PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"},
            capture_output=True,
            text=True,
        )
        assert done.stdout.rstrip() == textwrap.dedent(shown).rstrip()


def test_the_manuals_own_map_plays(tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/design.md").read_text("utf-8"), re.S)
    (tmp_path / "plain.py").write_text(example[1])
    (tmp_path / "mymap.txt").write_text("1\n  \n")
    command = [sys.executable, "-m", "goldchase", "--renderer=plain:Plain"]
    done = subprocess.run(
        [*command, f"--room={str(tmp_path)[-60:]}"],
        input="h\nl\nh\nh\n",
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert "You Won!" in done.stdout
