"""The `casino` command, with each of SQLite's commits held up as a slow disk would hold it."""

import time

from casino.management.cli import main
from ledger.sqlite.base import DatabaseWrapper

SYNC_MICROSECONDS = 2000
_commit = DatabaseWrapper.commit


def _commit_slowly(database: DatabaseWrapper) -> None:
    time.sleep(SYNC_MICROSECONDS / 1e6)  # The write lock is held meanwhile, as it is in an fsync.
    _commit(database)


if __name__ == "__main__":
    DatabaseWrapper.commit = _commit_slowly  # type: ignore[method-assign,assignment]
    main()
