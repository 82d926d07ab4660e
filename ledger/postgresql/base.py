"""Django's PostgreSQL backend, changed to keep no session state when it is behind a pooler.

PgBouncer in transaction mode may run each transaction in a different session of the server.
"""

from functools import lru_cache
from typing import Any

from django.db.backends.postgresql import base
from psycopg import RawCursor

# Without these, the locks of a machine that vanished in mid-commit are held for two hours.
_KEEPALIVES = "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1"


class DatabaseWrapper(base.DatabaseWrapper):
    behind_pooler = False

    def init_connection_state(self) -> None:
        session = self.connection
        # A pooler gives its client a made-up process id, which differs from the server's real one.
        [(server_pid,)] = session.execute("SELECT pg_backend_pid()", prepare=False)
        self.behind_pooler = server_pid != session.info.backend_pid
        if self.behind_pooler:
            session.prepare_threshold = None
        else:
            session.execute(_KEEPALIVES, prepare=False)
        # A cursor that runs the same statement again reuses its converters for values and rows.
        self.cursor_for = lru_cache(maxsize=32)(lambda statement: RawCursor(session))
        super().init_connection_state()

    def chunked_cursor(self) -> Any:
        """Behind a pooler, a cursor on the server lasts only as long as its transaction."""
        self.ensure_connection()
        if self.behind_pooler and not self.in_atomic_block:
            return self.cursor()
        return super().chunked_cursor()
