"""Identifies the player who opens a socket, and finds tokens and sessions that have since ended."""

import asyncio
from collections.abc import Collection
from importlib import import_module
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.models import Session
from django.db import Error
from django.http import HttpRequest
from django.utils import timezone

from tables.reading.off_loop import off_loop
from tables.writing import players


class Credential(NamedTuple):
    player: int
    token_digest: str | None = None
    session_key: str | None = None


def identify(request: HttpRequest, subprotocols: list[str]) -> Credential | None:
    host, origin = request.get_host().lower(), request.headers.get("Origin", "").lower()
    is_ours = urlsplit(origin).netloc == host or origin in settings.CSRF_TRUSTED_ORIGINS
    if not is_ours:
        # A page on any site can open a socket that carries the visitor's cookies, so they count
        # only if the page is one of ours.
        request.COOKIES.clear()
    if digest := players.token_digest_in(request.headers.get("Authorization", "")):
        return _holder_of(digest)
    if agreed_subprotocol(subprotocols):
        # Browsers apply no CORS to sockets, so ALLOWED_ORIGINS is checked here.
        is_allowed = is_ours or not origin or origin in settings.ALLOWED_ORIGINS
        token = "".join(subprotocols[1:2])
        return _holder_of(players.token_digest(token)) if is_allowed else None
    key = request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
    user = auth.get_user(request)
    return None if user.pk is None else Credential(user.pk, session_key=key)


def agreed_subprotocol(subprotocols: list[str]) -> str | None:
    """The subprotocol with which to accept a socket, if its caller sent a token that way.

    A browser cannot set a socket's headers, so it offers two subprotocols: "bearer", and its token.
    It hangs up unless the server picks one of them.
    """
    return subprotocols[0] if subprotocols and subprotocols[0].lower() == "bearer" else None


def _holder_of(digest: str) -> Credential | None:
    player = players.token_holders([digest]).get(digest)
    return None if player is None else Credential(player, token_digest=digest)


def revoked(credentials: Collection[Credential]) -> set[Credential]:
    digests = [each.token_digest for each in credentials if each.token_digest]
    keys = [each.session_key for each in credentials if each.session_key]
    # A room's watching link has neither a token nor a session, so None counts as valid.
    standing: set[str | None] = {None, *(players.token_holders(digests) if digests else ())}
    if keys:
        sessions = Session.objects.filter(session_key__in=keys, expire_date__gt=timezone.now())
        standing.update(sessions.values_list("session_key", flat=True))
    return {each for each in credentials if (each.token_digest or each.session_key) not in standing}


class RevocationCheck:
    """Tells the event loop whether credentials have ended. Callers who wait share one query."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Credential, asyncio.Future[bool]]] = []
        self._reading: asyncio.Task[None] | None = None

    def is_revoked(self, credential: Credential) -> asyncio.Future[bool]:
        """The answer comes from a read that begins after this call, so it is never out of date."""
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((credential, answer))
        self._reading = self._reading or asyncio.create_task(self._read())
        return answer

    async def _read(self) -> None:
        while waiting := self._waiting:
            self._waiting = []
            asked = {credential for credential, _ in waiting}
            try:
                ended = await off_loop(revoked, asked)
            except Error:
                # Saying "revoked" is safe, since Django then checks the caller again.
                ended = asked
            for credential, answer in waiting:
                if not answer.done():
                    answer.set_result(credential in ended)
        self._reading = None
