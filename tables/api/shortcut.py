"""Plays a token holder's well-formed command on the event loop, as the socket does.

A thread that waited for each commit would keep batches small, and cost more than the game.
Anything unusual is left to the view, so each refusal is still worded in one place.
"""

import asyncio
import re
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.handlers.wsgi import WSGIRequest
from django.db import Error
from django.utils import translation
from starlette.responses import Response

from ledger import clock
from ledger.codec import encode
from tables import players
from tables.api.tables import command_reply
from tables.blackjack.refusals import RefusedError
from tables.live.reading import off_loop
from tables.writing import admission
from tables.writing.messages import UNAVAILABLE, Outcome, Request
from tables.writing.writer import ANSWER_SECONDS, Writer

_PATH = re.compile(r"/api/v1/tables/([\w-]+)/commands", re.ASCII)
_HEADERS = {"X-Content-Type-Options": "nosniff"}


async def try_command(environ: dict[str, Any], body: bytes, writer: Writer) -> Response | None:
    address = _PATH.fullmatch(environ["PATH_INFO"])
    digest = players.token_in(environ.get("HTTP_AUTHORIZATION", ""))
    if not address or not digest or environ["REQUEST_METHOD"] != "POST":
        return None
    request, arrived_at = WSGIRequest(environ), clock.now()
    if settings.SECURE_SSL_REDIRECT and not request.is_secure():
        return None
    try:
        request.get_host()
        player = (await off_loop(players.token_holders, [digest]))[digest]
        command = admission.admit(body, player)
    except (DisallowedHost, Error, KeyError, RefusedError):
        return None
    outcome = await _outcome(Request(address[1].lower(), command, arrived_at), writer)
    if outcome.refusal:
        with translation.override(translation.get_language_from_request(request)):
            reply, status = command_reply(command.id, outcome, player)
    else:
        reply, status = command_reply(command.id, outcome, player)
    return Response(encode(reply), status, _HEADERS, "application/json")


async def _outcome(request: Request, writer: Writer) -> Outcome:
    answer: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
    request.sender = answer
    if writer.offer(request):
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                return await answer
    return Outcome(request, refusal=UNAVAILABLE)
