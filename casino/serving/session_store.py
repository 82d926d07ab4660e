"""Django's database sessions, which a visit renews."""

from datetime import datetime, timedelta
from typing import Any

from django.contrib.sessions.backends import db
from django.db import DatabaseError

RENEWAL_INTERVAL = timedelta(days=1)


class SessionStore(db.SessionStore):
    # The expiry that the row had when it was read. None if it was not read, or does not exist.
    stored_until: datetime | None = None

    def __init__(self, session_key: str | None = None) -> None:
        # A cookie can hold a NUL, which PostgreSQL refuses even to compare.
        super().__init__(session_key if session_key and session_key.isalnum() else None)

    def _get_session_from_db(self) -> Any:
        row = super()._get_session_from_db()  # type: ignore[misc]
        if row:
            self.stored_until = row.expire_date
        return row

    def renew_if_due(self) -> bool:
        """Writes only the expiry, so it cannot undo what another request has saved or deleted."""
        until = self.get_expiry_date()
        if self.stored_until is None or until - self.stored_until < RENEWAL_INTERVAL:
            return False
        try:
            return bool(self.model.objects.filter(pk=self.session_key).update(expire_date=until))
        except DatabaseError:
            return False  # The request has been served, and the next one will try again.
