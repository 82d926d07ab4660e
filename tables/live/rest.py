"""Plays a REST command on the event loop, where it waits for its commit as a socket's does.

Django's view checks the host, HTTPS, the sign-in and the CSRF token, and vouches for the caller.
Those checks cost several times what the game does. So for a minute, a request with the same headers
is taken to be from the same caller, if the database still has their token or session.
"""

import codecs
import re
import time
from collections.abc import Awaitable, Callable
from hashlib import sha256
from typing import Any, NamedTuple

from django.conf import settings
from django.db import Error
from django.utils import translation
from starlette.datastructures import Headers
from starlette.types import Message, Scope, Send

from ledger import clock
from ledger.codec import encode
from ledger.refusals import Refusal, RefusedError
from tables.api import replies
from tables.api.errors import status_of
from tables.api.tables import VOUCHED
from tables.live.credentials import Credential, RevocationCheck
from tables.live.handshake import request_of
from tables.reading import snapshots
from tables.reading.off_loop import off_loop
from tables.reading.snapshots import TableSnapshot
from tables.writing import admission, players
from tables.writing.messages import UNAVAILABLE, Request
from tables.writing.visiting import visit
from tables.writing.wire import Update
from tables.writing.writer_link import WriterLink

VOUCHED_SECONDS = 60
CALLERS_KEPT = 10_000
# A caller is remembered by these headers. Any other that can change who is signed in, or the
# reply's headers, must be added, or one request would be answered as if it were another.
_DECIDING_HEADERS = frozenset(
    b"accept-language authorization cookie host origin referer x-csrftoken".split()
)
_PATH = re.compile(r"/api/v1/tables/([\w-]+)/commands", re.ASCII)

RawHeaders = list[tuple[bytes, bytes]]


class _Caller(NamedTuple):
    credential: Credential
    language: str
    reply_headers: RawHeaders  # Django's middleware added these to the view's reply.
    vouched_until: float


class RestCommands:
    def __init__(
        self, writer: WriterLink, off_loop: Callable[..., Awaitable[TableSnapshot]] = off_loop
    ) -> None:
        self._writer, self._off_loop = writer, off_loop
        self._callers: dict[bytes, _Caller] = {}
        self._revocations = RevocationCheck()

    async def answer(
        self, scope: Scope, body: bytes, send: Send, django: Callable[[Send], Awaitable[None]]
    ) -> None:
        address = _PATH.fullmatch(scope["path"])
        if not address or scope["method"] != "POST":
            return await django(send)
        arrived_at, key = clock.now(), _key(scope)
        caller = await self._known_caller(key) or await self._ask_view(scope, key, send, django)
        if caller is None:
            return None
        player, text = caller.credential.player, body.removeprefix(codecs.BOM_UTF8)
        command_id, update = await self._play(address[1].lower(), player, text, arrived_at)
        if update.refusal:
            with translation.override(caller.language):
                reply, status = command_reply(command_id, update, player)
        else:
            reply, status = command_reply(command_id, update, player)
        content = encode(reply)
        headers = [*caller.reply_headers, (b"content-length", b"%d" % len(content))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        return await send({"type": "http.response.body", "body": content})

    async def _play(
        self, table: str, player: int, text: bytes, arrived_at: int
    ) -> tuple[str | None, Update]:
        try:
            command = admission.admit(text, player)
        except RefusedError as error:
            refused = await self._refused(table, player, error.refusal)
            return admission.command_id_in(text), refused
        return command.id, await self._writer.result_of(Request(table, command, arrived_at))

    async def _refused(self, table: str, player: int, refusal: Refusal) -> Update:
        """Adds the table's view to the refusal of a command that never reached the writer."""
        try:
            snapshot = await self._off_loop(visit, table, player, may_wait=True)
        except RefusedError as error:
            return Update(None, refusal=error.refusal)
        except Error:
            return Update(None, refusal=UNAVAILABLE)
        return Update(None, snapshot, refusal=refusal)

    async def _known_caller(self, key: bytes) -> _Caller | None:
        caller = self._callers.get(key)
        is_fresh = caller is not None and time.monotonic() < caller.vouched_until
        if caller and is_fresh and not await self._revocations.is_revoked(caller.credential):
            return caller
        self._callers.pop(key, None)
        return None

    async def _ask_view(
        self, scope: Scope, key: bytes, send: Send, django: Callable[[Send], Awaitable[None]]
    ) -> _Caller | None:
        """The caller that the view vouches for. If there is none, this sends the view's refusal."""
        messages: list[Message] = []

        async def keep(message: Message) -> None:
            messages.append(message)

        await django(keep)
        if not messages or messages[0]["status"] != VOUCHED:
            for message in messages:
                await send(message)
            return None
        player, sent = int(messages[1]["body"]), Headers(scope=scope)
        digest = players.token_digest_in(sent.get("authorization", ""))
        session = None if digest else request_of(scope).COOKIES[settings.SESSION_COOKIE_NAME]
        headers = [each for each in messages[0]["headers"] if each[0] != b"content-length"]
        caller = _Caller(
            Credential(player, digest, session),
            Headers(raw=headers)["content-language"],
            headers,
            time.monotonic() + VOUCHED_SECONDS,
        )
        # A caller whose CSRF token was in the body is not remembered, as the key covers only
        # headers.
        if digest or "x-csrftoken" in sent:
            lasting = [each for each in headers if each[0] != b"set-cookie"]
            self._callers[key] = caller._replace(reply_headers=lasting)
            if len(self._callers) > CALLERS_KEPT:
                del self._callers[next(iter(self._callers))]
        return caller


def command_reply(
    command_id: str | None, update: Update, player: int
) -> tuple[dict[str, Any], int]:
    view = None if update.snapshot is None else snapshots.view(update.snapshot, player)
    status = status_of(update.refusal.code) if update.refusal else 200
    return replies.reply(command_id, update.events, update.refusal, view), status


def _key(scope: Scope) -> bytes:
    lines = [b"%s:%s" % each for each in scope["headers"] if each[0] in _DECIDING_HEADERS]
    return sha256(b"\n".join([scope["scheme"].encode(), *lines])).digest()
