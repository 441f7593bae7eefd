"""Benchmarks. Each module's `measure(options)` yields rows for the one table."""

from typing import NamedTuple


class Row(NamedTuple):
    """One measurement."""

    task: str
    input: str
    seconds: float | None
    megabytes: float | None = None
    note: str = ""
