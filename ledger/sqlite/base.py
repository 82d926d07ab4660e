"""Django's SQLite backend, changed to make its own checkpoints, which copy the log to the database.

Before 3.51.3, SQLite can lose commits if one connection restarts the log just as another begins a
checkpoint: see https://sqlite.org/wal.html#walresetbug. Its automatic checkpoints are open to that
as soon as two connections write. An open read rules it out and makes no writer wait: a reader that
uses the log stops a restart, and one that does not stops the copying.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from django.db.backends.sqlite3 import base

_LONGEST_LOG_BYTES = 32 * 2**20
_ROWS_BETWEEN_LOOKS = 256  # Looking at the log after every small commit would slow the writer.


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.execute("PRAGMA wal_autocheckpoint=0")
        # Restarting the log cuts its file back to this size, so a larger file means that the log is
        # long.
        self.connection.execute(f"PRAGMA journal_size_limit={_LONGEST_LOG_BYTES}")
        self._next_look = 0

    def commit(self) -> None:
        super().commit()
        if self.connection is None or self.connection.total_changes < self._next_look:
            return
        self._next_look = self.connection.total_changes + _ROWS_BETWEEN_LOOKS
        name = self.settings_dict["NAME"]
        # The commit stands even if its checkpoint fails, and the next commit tries again.
        with suppress(OSError, sqlite3.Error):
            if Path(f"{name}-wal").stat().st_size > _LONGEST_LOG_BYTES:
                with closing(sqlite3.connect(name, timeout=0)) as reader:
                    reader.execute("BEGIN")
                    reader.execute("PRAGMA schema_version").fetchall()  # This begins the read.
                    self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
