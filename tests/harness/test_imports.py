"""Which way the harness's imports run."""

from tests.support.imports import project_imports


def test_the_harness_shares_no_code_with_the_games():
    assert {name[0] for _, name in project_imports("harness")} == {"harness"}
