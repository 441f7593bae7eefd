"""Map files that are wrong, or only untidy."""

from dataclasses import replace

from harness.checks.layouts import CELL, MINE
from harness.checks.registry import check
from harness.play.table import Table
from harness.spec.failure import prefacing


def _expect_refusal(table: Table, what: str, content: str | None) -> None:
    table.open(None if content is None else content.encode())
    link = table.room.spawn(1, first=True)
    with prefacing(f"Given {what}:"):
        started = link.greeting() is not None
    # Told of no map in particular, a game may fall back on one of its own.
    if started and content is None and not table.game.takes("map"):
        return
    table.expect(not started, f"The game started on {what}.")
    table.expect(link.child.status, f"The game refused {what}, but with exit status 0.")
    left = table.room.objects_of([link])
    table.expect(not left, f"The game refused {what}, but left {table.room.describe(left)}.")


@check("strict")
def missing_map(table: Table) -> None:
    """A map file that does not exist is refused.

    Test that the file opened, before making any shared object.
    """
    _expect_refusal(table, "a missing map", None)


@check("strict")
def too_much_gold(table: Table) -> None:
    """A map with no room for its gold is refused.

    Count the floor first: a search for an empty square never ends when there is none.
    """
    crowded = replace(CELL, gold=len(CELL.floor()))
    _expect_refusal(table, "a map with as much gold as floor", crowded.text())


@check("strict")
def bad_maps(table: Table) -> None:
    """A malformed or oversized map is refused."""
    clean = CELL.text()
    for what, content in {
        "a map with no count": clean.partition("\n")[2],
        "a negative count": "-" + clean,
        "a map with no rows": "1\n",
        "a map with a tab in it": clean.replace(" ", "\t", 1),
        "a map of 1001 columns": "1\n" + "*".rjust(1001) + "\n",
    }.items():
        _expect_refusal(table, what, content)


@check("strict")
def untidy_maps(table: Table) -> None:
    """A map as editors save it plays as a clean one."""
    lines = MINE.text().splitlines()
    stripped = [line.rstrip() for line in lines]
    redrawn = [line.replace("*", "#").replace(" ", ".") for line in lines]
    for what, content in {
        "a byte order mark, CRLF and no final newline": "\r\n".join(lines).encode("utf-8-sig"),
        "trailing spaces stripped and empty lines added": "\n".join(["", *stripped, "\n"]).encode(),
        "margins and double spacing": "".join(f"  {line} \n\n" for line in lines).encode(),
        "# and . in UTF-16": "\r\n".join(redrawn).encode("utf-16"),
    }.items():
        table.open(content)
        with prefacing(f"Given a map with {what}:"):
            table.create(MINE)
