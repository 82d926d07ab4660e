"""Temporary storage on disk, which keeps a check's memory bounded however long the ledger is."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, Generic, TypeVar

Item = TypeVar("Item")


class Scratch(sqlite3.Connection):
    """A throwaway SQLite database, for rows that must be sorted or joined."""

    def __init__(self, source: Path | bytes | None = None) -> None:
        """Opens a file or a serialized copy. With neither, it is empty and deleted on closing."""
        super().__init__(source if isinstance(source, Path) else "")
        if isinstance(source, bytes):
            self.deserialize(source)
        self.execute("PRAGMA synchronous=OFF")

    def create(self, tables: Mapping[str, Sequence[str]]) -> None:
        for table, columns in tables.items():
            self.execute(f"CREATE TABLE {table} ({', '.join(columns)})")

    def add(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        columns = self.execute(f"SELECT * FROM {table} LIMIT 0").description
        self.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)

    def index(self, table: str, columns: Sequence[str]) -> None:
        """Call this after adding the rows, since one sort is faster than many insertions."""
        self.execute(f"CREATE INDEX by_{table} ON {table} ({', '.join(columns)})")


class Spool(Generic[Item]):
    """A list in a file. Reading moves the file's position, so append every item first."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count = file, 0

    def append(self, item: Item) -> None:
        pickle.dump(item, self._file)
        self._count += 1

    def __iter__(self) -> Iterator[Item]:
        self._file.seek(0)
        for _ in range(self._count):
            yield pickle.load(self._file)


@contextmanager
def spool() -> Iterator[Spool[Any]]:
    with TemporaryFile() as file:
        yield Spool(file)
