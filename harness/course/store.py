"""What one run of `grade` leaves for the next: results, and a record of what it wrote.

It is an SQLite file, so that each result is safe as soon as it is in, however the run ends.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, fields
from pathlib import Path

from harness.grading.results import Grade, Result
from harness.spec.failure import Refusal

NAME = "store.sqlite"
APPLICATION, VERSION = int.from_bytes(b"Gold"), 1
SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {VERSION};
-- Each student's latest results, as JSON, and the fingerprint of all that they came from.
CREATE TABLE results (student TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, results TEXT NOT NULL);
-- Each version of each file that was written beside the store. Any other is the instructor's.
CREATE TABLE written (name TEXT, sha256 TEXT, PRIMARY KEY (name, sha256));
-- Each mark that was put in a gradebook. Any other is the instructor's.
CREATE TABLE filled (heading TEXT, student TEXT, mark REAL, PRIMARY KEY (heading, student, mark));
COMMIT;
"""


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def has(self, student: str, fingerprint: str) -> bool:
        query = "SELECT 1 FROM results WHERE student = ? AND fingerprint = ?"
        return bool(self._database.execute(query, (student, fingerprint)).fetchall())

    def grade(self, student: str) -> Grade:
        query = "SELECT results FROM results WHERE student = ?"
        ((text,),) = self._database.execute(query, (student,))
        known = {field.name for field in fields(Result)}
        items = [{key: item[key] for key in item.keys() & known} for item in json.loads(text)]
        return Grade(student, [Result(**item) for item in items])

    def put(self, student: str, fingerprint: str, grade: Grade) -> None:
        text = json.dumps([asdict(result) for result in grade.results])
        self._change("REPLACE INTO results VALUES (?, ?, ?)", [(student, fingerprint, text)])

    def written(self) -> set[tuple[str, str]]:
        return set(self._database.execute("SELECT name, sha256 FROM written"))

    def note_written(self, name: str, sha256: str) -> None:
        self._change("REPLACE INTO written VALUES (?, ?)", [(name, sha256)])

    def filled(self, heading: str) -> set[tuple[str, float]]:
        query = "SELECT student, mark FROM filled WHERE heading = ?"
        return set(self._database.execute(query, (heading,)))

    def note_filled(self, heading: str, marks: Mapping[str, float]) -> None:
        rows = [(heading, student, mark) for student, mark in marks.items()]
        self._change("REPLACE INTO filled VALUES (?, ?, ?)", rows)

    def _change(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._database:
            self._database.executemany(statement, rows)


@contextmanager
def opened(path: Path) -> Iterator[Store]:
    """Makes the store if there is none, and keeps other runs out of it meanwhile."""
    try:
        with closing(sqlite3.connect(path, timeout=0.2)) as database:
            database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK;")
            application, version, changes = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "schema_version")
            )
            if not changes:
                database.executescript(SCHEMA)
            elif application != APPLICATION:
                raise Refusal(f"{path} was not made by this command; choose another --out")
            elif version > VERSION:
                raise Refusal(f"{path} is from a later release; upgrade, or choose another --out")
            yield Store(database)
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise Refusal(f"another run is using {path.parent}; wait for it to end") from None
        raise Refusal(f"cannot use {path}: {error}; choose another --out") from None
