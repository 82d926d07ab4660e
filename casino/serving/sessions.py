"""Keeps the console's session apart from the player's. A visit renews only the player's.

Signing in to the console therefore never displaces a guest who plays in the same browser. And a
password typed on a player's page, which asks for no second factor, never grants an operator's
rights.
"""

from datetime import datetime, timedelta
from typing import Any, cast

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends import db
from django.contrib.sessions.middleware import SessionMiddleware
from django.contrib.sessions.models import Session
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from ledger.prepared import Argument, Query, prepared
from tables.api import cookies
from tables.live.lanes import READING_METHODS
from tables.reading.access import has_console_session

CONSOLE = "/admin/"
RENEWAL_INTERVAL = timedelta(days=1)


@prepared
def _stored(key: Argument) -> Query:
    return Session.objects.filter(pk=key)


class SessionStore(db.SessionStore):
    # The expiry that the row had when it was read. None if it was not read, or does not exist.
    stored_until: datetime | None = None

    def __init__(self, session_key: str | None = None) -> None:
        # A cookie can hold a NUL, which PostgreSQL refuses even to compare.
        super().__init__(session_key if session_key and session_key.isalnum() else None)

    def exists(self, session_key: str | None) -> bool:
        return bool(session_key and _stored(session_key))

    def _get_session_from_db(self) -> Any:
        for row in _stored(self.session_key):
            if row.expire_date > timezone.now():
                self.stored_until = row.expire_date
                return row
        self._session_key = None  # A save then makes a new key, and never adopts the cookie's.
        return None

    def renew_if_due(self) -> bool:
        """Writes only the expiry, so it cannot undo what another request has saved or deleted."""
        until = self.get_expiry_date()
        if self.stored_until is None or until - self.stored_until < RENEWAL_INTERVAL:
            return False
        try:
            return bool(self.model.objects.filter(pk=self.session_key).update(expire_date=until))
        except DatabaseError:
            return False  # The request has been served, and the next one will try again.


class SeparateSessionsMiddleware(SessionMiddleware):
    """Under /admin/, `CookiesMiddleware` has put the console's cookie in the session's place."""

    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        # A player's session must not open the console, even if it is sent in the console's cookie.
        in_console = request.path_info.startswith(CONSOLE)
        if in_console and request.session.session_key and not has_console_session(request):
            request.session = self.SessionStore(None)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        session = request.session
        if request.path_info.startswith(CONSOLE):
            if session.modified and not session.is_empty():
                session["console"] = True
                session.set_expiry(settings.CONSOLE_SESSION_SECONDS)
        elif response.status_code < 500 and session_player_id(request) and not session.modified:
            _renew(request, response)
        response = super().process_response(request, response)
        # Django deletes the cookie of a session that has ended. But an open page's poll may have
        # left just before a sign-in, and its answer would then delete the new session's cookie.
        if request.method in READING_METHODS and session.is_empty():
            response.cookies.pop(settings.SESSION_COOKIE_NAME, None)
        return response


def session_player_id(request: HttpRequest) -> int | None:
    """The id of the signed-in player, if the request has already loaded their session."""
    if cast(SessionStore, request.session).stored_until is None or has_console_session(request):
        return None
    player = request.session.get(auth.SESSION_KEY)
    return int(player) if player else None


def _renew(request: HttpRequest, response: HttpResponse) -> None:
    session = cast(SessionStore, request.session)
    if session.renew_if_due() or not cookies.has_own(request, settings.SESSION_COOKIE_NAME):
        key, seconds = session.session_key or "", session.get_expiry_age()
        cookies.set_private(response, settings.SESSION_COOKIE_NAME, key, seconds)
