"""Lets a REST command wait for its commit on the event loop, as a socket's command does.

If each command held a thread while it waited, batches would stay small, and the threads would cost
more than the game does. A well-formed command with a valid token skips Django's view altogether.
Any other goes to the view, so that each refusal is worded in one place, and the view hands the
command back here if it is admitted.
"""

import asyncio
import re
from contextlib import nullcontext, suppress
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.core.handlers.wsgi import WSGIRequest
from django.db import Error
from django.utils import translation
from starlette.responses import Response

from ledger import clock
from ledger.codec import encode
from tables.api import cookies
from tables.api.tables import HandedOver, command_reply
from tables.blackjack.refusals import RefusedError
from tables.reading.off_loop import off_loop
from tables.writing import admission, players
from tables.writing.messages import UNAVAILABLE, Request, WriteResult
from tables.writing.writer import ANSWER_SECONDS, Writer

_PATH = re.compile(r"/api/v1/tables/([\w-]+)/commands", re.ASCII)
_HEADERS = {"X-Content-Type-Options": "nosniff"}


async def try_command(environ: dict[str, Any], body: bytes, writer: Writer) -> Response | None:
    """Answers a well-formed command with a valid token. Returns None for any other request."""
    address = _PATH.fullmatch(environ["PATH_INFO"])
    digest = players.token_digest_in(environ.get("HTTP_AUTHORIZATION", ""))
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
    result = await _result_of(Request(address[1].lower(), command, arrived_at), writer)
    language = None
    if result.refusal:
        cookies.use_plain_names(request)
        language = translation.get_language_from_request(request)
    return _response(result, player, language, _HEADERS)


async def finish_command(
    handed: HandedOver, view_headers: list[tuple[bytes, bytes]], writer: Writer
) -> Response:
    """Commits a command that the view has admitted, and answers it.

    The reply keeps the headers that Django's middleware added, such as a renewed cookie.
    """
    result = await _result_of(handed.request, writer)
    response = _response(result, handed.player, handed.language, {})
    response.raw_headers += [
        (name, value) for name, value in view_headers if name.decode() not in response.headers
    ]
    return response


def _response(
    result: WriteResult, player: int, language: str | None, headers: dict[str, str]
) -> Response:
    command = result.request and result.request.command
    with translation.override(language) if result.refusal else nullcontext():
        reply, status = command_reply(command.id if command else None, result, player)
    return Response(encode(reply), status, headers, "application/json")


async def _result_of(request: Request, writer: Writer) -> WriteResult:
    answer: asyncio.Future[WriteResult] = asyncio.get_running_loop().create_future()
    request.sender = answer
    if writer.offer(request):
        with suppress(TimeoutError):
            async with asyncio.timeout(ANSWER_SECONDS):
                return await answer
    return WriteResult(request, refusal=UNAVAILABLE)
