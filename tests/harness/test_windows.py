import os
import re

from harness import cli


def test_without_fork_it_points_to_wsl(monkeypatch, capsys):
    monkeypatch.delattr(os, "fork", raising=False)
    assert cli.main([]) == 2
    assert re.fullmatch(r"goldchase-harness: .*needs fork.*WSL.*\n", capsys.readouterr().err)
