"""Connections that move many rows in one statement.

sqlite3 gives up the GIL for every row, and beside a busy detector it waits 5 ms to get it back.
So rows go in and come out as one JSON array, and the work between runs without the GIL.
"""

import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

_PRAGMAS = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA wal_autocheckpoint = 10000;
"""


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


class Database:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self.script(_PRAGMAS)

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self._connection.execute("BEGIN")
        with self._connection:
            yield

    def define(self, name: str, function: Callable[[str], str]) -> None:
        self._connection.create_function(name, 1, function, deterministic=True)

    def script(self, sql: str) -> None:
        self._connection.executescript(sql)

    def run(self, sql: str, /, **values: object) -> None:
        self._connection.execute(sql, values)

    def value(self, sql: str, /, **values: object) -> Any:
        """The first column of the first row, or ``None``."""
        row = self._connection.execute(sql, values).fetchone()
        return row[0] if row else None

    def column(self, sql: str, values: Mapping[str, object], nested: bool = False) -> list[Any]:
        """Each row's column ``found``. If `nested`, it holds JSON, which is decoded."""
        cell = "json(found)" if nested else "found"
        array = self.value(f"SELECT json_group_array({cell}) FROM ({sql})", **values)
        return msgspec.json.decode(array, type=list[Any])

    def run_on(self, columns: Sequence[str], rows: Collection[object], sql: str) -> None:
        """Run a statement that reads `rows` from a table called ``given``."""
        if rows:
            self.run(f"{given(columns)} {sql}", given=to_json(list(rows)))

    def rows(
        self,
        columns: Sequence[str],
        sql: str,
        values: Mapping[str, object],
        nested: Collection[str] = (),
    ) -> str:
        """A query's rows as a JSON array of objects. The `nested` columns hold JSON themselves."""
        pairs = ", ".join(
            f"'{name}', json({name})" if name in nested else f"'{name}', {name}" for name in columns
        )
        return str(
            self.value(f"SELECT json_group_array(json_object({pairs})) FROM ({sql})", **values)
        )


def given(columns: Sequence[str]) -> str:
    """A ``WITH`` clause that turns the parameter ``:given``, an array of arrays, into a table."""
    cells = ", ".join(f"json_extract(value, '$[{i}]') AS {name}" for i, name in enumerate(columns))
    # The offset stops SQLite from inlining the subquery, which would rebuild a row for each cell.
    rows = "SELECT value FROM json_each(:given) LIMIT -1 OFFSET 0"
    return f"WITH given AS (SELECT {cells} FROM ({rows}))"
