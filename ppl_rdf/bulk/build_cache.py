"""What each stage made of each file, in SQLite, so that memory does not grow with the library."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from itertools import groupby
from operator import itemgetter
from sys import intern
from typing import Any, NamedTuple

from ppl_rdf._util.stamps import stamp
from ppl_rdf.languages.files import File
from ppl_rdf.model.diagnostics import InputError, SaveError

_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries
    (stage, path, stamp, wants, notes, head, body, UNIQUE (stage, path));
CREATE TABLE IF NOT EXISTS offers (stage, key, path, onward, UNIQUE (stage, key, path));
CREATE TABLE IF NOT EXISTS shared (path PRIMARY KEY, statements);
CREATE INDEX IF NOT EXISTS offers_by_path ON offers (stage, path);
"""
_WANTED = """SELECT own.path, sought.value FROM entries AS own, json_each(own.wants) AS sought
    WHERE own.stage = ? AND EXISTS
        (SELECT * FROM offers WHERE stage = own.stage AND key = sought.value AND path != own.path)
    ORDER BY own.path"""
_ONWARD = """SELECT sought.value FROM offers AS own, json_each(own.onward) AS sought
    WHERE own.stage = ? AND own.key = ? AND own.path = ? AND EXISTS
        (SELECT * FROM offers WHERE stage = own.stage AND key = sought.value)"""
_DISK_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")


SPENT = b"-"  # the head of a file that was done as it was read, of whose model nothing is kept


class Stage(IntEnum):
    PARSED = 1  # the body is the source if it is still to link, and the head its outline
    LINKED = 2  # the body is the source, and the head its outline
    DONE = 3  # the body is the job's result, and the head how it ends, unless callers need more
    JOINED = 4  # one entry for all files, whose body is what maps and ontologies add


class Entry(NamedTuple):
    """One file at one stage. Other files see only its head, which they find by a key it offers.

    The stamp changes whenever anything that the entry was made from does.
    """

    path: str
    stamp: bytes
    head: bytes = b""
    notes: bytes = b""
    body: bytes = b""
    offers: Collection[tuple[str, str]] = ()  # each key, and those that its part of the file wants
    wants: str = "[]"  # keys, like those, as `listed` gives them
    shared: str = ""  # Turtle about shared names, as a JSON object with a key for each statement


def listed(keys: Collection[str]) -> str:
    """Some keys as one text, in which SQLite can look them up."""
    return json.dumps(sorted(keys)) if keys else "[]"


def files_stamp(files: Iterable[File]) -> bytes:
    """Of their names and contents, or of why they cannot be read."""

    def content(file: File) -> bytes:
        try:
            return file.read()
        except InputError as fault:
            return str(fault).encode()

    return stamp(*(stamp(repr(file).encode(), content(file)) for file in files))


@contextmanager
def disk_faults(place: str) -> Iterator[None]:
    """Turns a full or unwritable disk, as SQLite reports it, into an error that names a place."""
    try:
        yield
    except sqlite3.OperationalError as fault:
        if not fault.sqlite_errorname.startswith(_DISK_FAULTS):
            raise
        raise SaveError(f"cannot write this: {fault}", place) from None


class BuildCache:
    """With no file name it is temporary, and gone even if the process is killed.

    One that lasts is for a single kind of job.
    """

    def __init__(self, file: str = "") -> None:
        self.lasting = bool(file)
        self._database = sqlite3.connect(file)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        """Discards all that was not committed."""
        self._database.close()

    def commit(self) -> None:
        self._database.commit()

    @property
    def untouched(self) -> bool:
        """Whether it is as it was opened. Only a finished job is committed, so it is whole."""
        return not self._database.total_changes

    def put(self, stage: Stage, entry: Entry) -> None:
        """Adds an entry. Only in a lasting ledger may it take the place of another."""
        path, database = entry.path, self._database
        if self.lasting and self.get(stage, path, "stamp"):
            self.forget(stage, path)
        row = stage, path, entry.stamp, entry.wants, entry.notes, entry.head, entry.body
        database.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        if offers := [(stage, key, path, onward) for key, onward in entry.offers]:
            database.executemany("INSERT INTO offers VALUES (?, ?, ?, ?)", offers)
        if entry.shared:
            database.execute("INSERT INTO shared VALUES (?, ?)", (path, entry.shared))

    def want(self, stage: Stage, path: str, keys: str) -> None:
        """Replaces the keys that an entry wants."""
        query = "UPDATE entries SET wants = ? WHERE stage = ? AND path = ?"
        self._database.execute(query, (keys, stage, path))

    def forget(self, stage: Stage, path: str) -> None:
        for table in ("entries", "offers"):
            self._database.execute(
                f"DELETE FROM {table} WHERE stage = ? AND path = ?", (stage, path)
            )
        if stage is Stage.DONE:
            self._database.execute("DELETE FROM shared WHERE path = ?", (path,))

    def entry(self, stage: Stage, path: str) -> Entry:
        """The stamp, body and wants of an entry."""
        query = "SELECT stamp, body, wants FROM entries WHERE stage = ? AND path = ?"
        made_from, body, wants = self._database.execute(query, (stage, path)).fetchone()
        return Entry(path, made_from, body=body, wants=wants)

    def get(self, stage: Stage, path: str, column: str) -> bytes:
        """One column of an entry, or nothing if there is no such entry."""
        query = f"SELECT {column} FROM entries WHERE stage = ? AND path = ?"
        return next(iter(self._column(query, stage, path)), b"")

    def each(self, stage: Stage, column: str) -> Iterator[tuple[str, bytes]]:
        """The paths, in order, that have something in a column, each with that."""
        query = (
            f"SELECT path, {column} FROM entries WHERE stage = ? AND length({column}) ORDER BY path"
        )
        return self._database.execute(query, (stage,))

    def paths(self, stage: Stage, column: str = "stamp") -> list[str]:
        query = f"SELECT path FROM entries WHERE stage = ? AND length({column}) ORDER BY path"
        return self._column(query, stage)

    def wanted(self, stage: Stage) -> dict[str, list[str]]:
        """The keys that each file wants, and that another offers. Few of them are."""
        rows = groupby(self._database.execute(_WANTED, (stage,)), itemgetter(0))
        return {path: [intern(key) for _, key in own] for path, own in rows}

    def onward(self, stage: Stage, key: str, path: str) -> list[str]:
        """The keys on offer that are wanted by the part of a file which offers some key."""
        return self._column(_ONWARD, stage, key, path)

    def leading_to(self, stage: Stage, key: str, path: str) -> list[str]:
        """The keys that a file offers, whose parts of it want some key."""
        query = """SELECT offers.key FROM offers INDEXED BY offers_by_path, json_each(onward)
            WHERE stage = ? AND offers.path = ? AND value = ?"""
        return self._column(query, stage, path, key)

    def offering(self, stage: Stage, key: str) -> list[str]:
        return self._column("SELECT path FROM offers WHERE stage = ? AND key = ?", stage, key)

    def size(self, stage: Stage, path: str, column: str = "body") -> int:
        """How many bytes an entry has in a column."""
        query = f"SELECT length({column}) FROM entries WHERE stage = ? AND path = ?"
        return sum(self._column(query, stage, path))

    def shared(self) -> Iterator[str]:
        """Each statement about a shared name once, as the first file that has it put it."""
        query = """SELECT value, min(shared.path) FROM shared, json_each(statements)
            GROUP BY key ORDER BY key"""
        return (text for text, _ in self._database.execute(query))

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self._database.execute(query, values)]
