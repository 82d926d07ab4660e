"""Django's PostgreSQL backend, changed to keep no session state when it is behind a pooler.

PgBouncer in transaction mode may run each transaction in a different session of the server.
"""

from functools import lru_cache
from typing import Any

from django.db.backends.postgresql import base
from psycopg import RawCursor, errors

# Without keepalives, the locks of a machine that vanished in mid-commit are held for two hours.
_KEEPALIVES = "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1"
# PostgreSQL can overrate the cost of a query that workers repeat. It then spends far longer
# compiling that query, each time, than running it.
_NO_JIT = "SET jit = off"
# These two values tell one cluster, and one timeline of it, from another. A promotion changes the
# timeline.
_SERVER_IDENTITY = (
    "(pg_control_system()).system_identifier",
    "left(pg_walfile_name(pg_current_wal_lsn()), 8)",
)
_REFUSALS = (
    errors.FeatureNotSupported, errors.InsufficientPrivilege, errors.ObjectNotInPrerequisiteState,
    errors.UndefinedFunction,
)  # fmt: skip


class DatabaseWrapper(base.DatabaseWrapper):
    behind_pooler = False
    # The SQL for the server's identity, with '?' for any part that the server will not give.
    server_identity = ""

    def init_connection_state(self) -> None:
        session = self.connection
        # A pooler gives its client a made-up process id, which differs from the server's real one.
        [(server_pid,)] = session.execute("SELECT pg_backend_pid()", prepare=False)
        self.behind_pooler = server_pid != session.info.backend_pid
        if self.behind_pooler:
            session.prepare_threshold = None
        else:
            session.execute(f"{_KEEPALIVES}; {_NO_JIT}", prepare=False)
        # Each statement keeps its own cursor, which then reuses its converters for values and rows.
        self.cursor_for = lru_cache(maxsize=64)(lambda statement: RawCursor(session))
        self.server_identity = ", ".join(map(self._unless_refused, _SERVER_IDENTITY))
        super().init_connection_state()

    def _unless_refused(self, expression: str) -> str:
        """The SQL `expression`, or '?' if the server refuses to run it.

        Aurora, for one, refuses unless its `wal_level` is logical.
        """
        # A standby refuses too, but only until it is promoted, so it is not asked.
        query = f"SELECT {expression} WHERE NOT pg_is_in_recovery()"
        try:
            self.connection.execute(query, prepare=False)
        except _REFUSALS:
            return "'?'"
        return expression

    def chunked_cursor(self) -> Any:
        """Behind a pooler, a cursor on the server lasts only as long as its transaction."""
        self.ensure_connection()
        if self.behind_pooler and not self.in_atomic_block:
            return self.cursor()
        return super().chunked_cursor()
