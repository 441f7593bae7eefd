"""What Mastermind borrows from Gold Chase."""

from tests.support.imports import project_imports


def test_mastermind_borrows_only_the_terminal_and_what_commands_share():
    borrowed = {tuple(name[:2]) for _, name in project_imports("mastermind")}
    assert {name for name in borrowed if name[0] != "mastermind"} == {
        ("goldchase", "terminal"),
        ("goldchase", "arguments"),
        ("goldchase", "command"),
        ("goldchase", "errors"),
        ("goldchase", "records"),
        ("goldchase", "words"),
    }
