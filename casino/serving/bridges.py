"""Passes requests from the play process to those that run Django, within each lane's limit."""

import asyncio
import itertools
from collections import Counter
from functools import partial

from django.conf import settings
from django.db import Error
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import Message, Receive, Scope, Send

from casino.serving.errors import error
from casino.serving.pages import Passed
from casino.serving.sessions import CONSOLE
from casino.site_settings import LOGO_BYTES
from ledger.links import Link
from ledger.refusals import Refusal, gettext_noop
from tables.live import lanes
from tables.live.handshake import error_for, request_of
from tables.live.lanes import Lane
from tables.live.rest import RestCommands
from tables.reading.access import signed_in_operator
from tables.reading.off_loop import off_loop
from tables.writing.messages import NOT_SIGNED_IN, UNAVAILABLE

BODY_SECONDS = 10
SILENT_SECONDS = 10
_SITE_PAGE = f"{CONSOLE}site/"
_GIVE_UP: Message = {"type": "give up"}
_TOO_BUSY = Refusal("unavailable", gettext_noop("The casino is very busy. Try again in a moment."))


class PagesLink(Link):
    def __init__(self) -> None:
        super().__init__()
        self._numbers = itertools.count()
        self._replies: dict[int, asyncio.Queue[Message | None]] = {}
        self._silent_seconds = 0

    @property
    def is_silent(self) -> bool:
        return self._silent_seconds >= SILENT_SECONDS

    async def watch(self) -> None:
        """Ends the requests that wait for a process which has stopped answering.

        The process is judged, and not each request, because a slow view may rightly take minutes.
        """
        while True:
            if not self._silent_seconds:
                self.send((next(self._numbers), "ping"))
            self._silent_seconds += 1
            if self.is_silent:
                for reply in self._replies.values():
                    reply.put_nowait(_GIVE_UP)
            await asyncio.sleep(1)

    def hear(self, messages: list[tuple[int, Message | None]]) -> None:
        self._silent_seconds = 0
        for number, message in messages:
            if reply := self._replies.get(number):
                reply.put_nowait(message)
            elif message and message.get("more_body"):
                self.send((number, "left"))  # No one will take the rest of this reply.

    async def pass_on(self, request: Passed, receive: Receive, send: Send) -> None:
        """Sends Django's reply. Each piece is made only once the client has taken the last."""
        if self.is_silent:
            return await _too_busy(request.scope)(request.scope, receive, send)
        number, watching, has_begun = next(self._numbers), None, False
        reply = self._replies[number] = asyncio.Queue()
        self.send((number, request))
        # Only reads and slow work are abandoned when the client leaves. A quick change, such as a
        # limit or a break, must be made even if no one awaits the answer.
        if request.lane in lanes.SLOW_LANES or request.scope["method"] in lanes.READING_METHODS:
            watching = asyncio.create_task(self._notice_leaving(number, receive))
        try:
            while (message := await reply.get()) and message is not _GIVE_UP:
                has_begun = True
                await send(message)
                if message.get("more_body"):
                    self.send((number, "taken"))
            if message is _GIVE_UP and not has_begun:
                await _too_busy(request.scope)(request.scope, receive, send)
        except BaseException:
            self.send((number, "left"))
            raise
        finally:
            del self._replies[number]
            if watching:
                watching.cancel()

    async def _notice_leaving(self, number: int, receive: Receive) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self.send((number, "left"))


class Bridge:
    def __init__(self, pages: PagesLink, downloads: PagesLink, commands: RestCommands) -> None:
        self._pages, self._downloads, self._commands = pages, downloads, commands
        self._requests = Counter[Lane]()

    def has_room(self, lane: Lane) -> bool:
        return self._requests[lane] < lane.limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = await read_body(scope, receive)
        if isinstance(body, JSONResponse):
            return await body(scope, receive, send)
        lane = lanes.lane_for(scope["method"], scope["path"])
        if not self.has_room(lane):
            return await _too_busy(scope)(scope, receive, send)
        link = self._downloads if lane is lanes.DOWNLOADS else self._pages
        django = partial(link.pass_on, Passed(scope, body, lane), receive)
        self._requests[lane] += 1
        try:
            if lane is lanes.COMMANDS:
                return await self._commands.answer(scope, body, send, django)
            return await django(send)
        finally:
            self._requests[lane] -= 1


def refuse(scope: Scope, status: int, refusal: Refusal) -> JSONResponse:
    return error(status, **error_for(scope, refusal))


def _too_busy(scope: Scope) -> Response:
    response: Response = refuse(scope, 503, _TOO_BUSY)
    if not scope["path"].startswith(lanes.API_PREFIX):
        response = PlainTextResponse(error_for(scope, _TOO_BUSY)["message"], 503)
    response.headers["Retry-After"] = "5"
    return response


async def _refuse_unless_staff(scope: Scope) -> JSONResponse | None:
    try:
        operator = await off_loop(signed_in_operator, request_of(scope))
    except Error:
        return refuse(scope, 503, UNAVAILABLE)
    return None if operator.is_staff else refuse(scope, 401, NOT_SIGNED_IN)


async def read_body(scope: Scope, receive: Receive) -> bytes | JSONResponse:
    """Reads the body on the event loop, so that a slow sender does not occupy a thread."""
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0
    promised = next((int(v) for k, v in scope["headers"] if k == b"content-length"), 0)
    if promised > limit and scope["path"] == _SITE_PAGE:
        if refusal := await _refuse_unless_staff(scope):
            return refusal
        limit = 2 * LOGO_BYTES  # A logo that is somewhat too large is refused by its form.
    body = b""
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while max(promised, len(body)) <= limit:
                message = await receive()
                if message["type"] != "http.request":
                    return error(400, "bad_input", "The request was cut short.")
                body += bytes(message.get("body", b""))
                if not message.get("more_body") and len(body) <= limit:
                    return body
    except TimeoutError:
        sentence = gettext_noop("A request's body has %(seconds)s seconds to arrive.")
        refusal = refuse(scope, 408, Refusal("bad_input", sentence, {"seconds": BODY_SECONDS}))
        refusal.headers["Connection"] = "close"
        return refusal
    sentence = gettext_noop("A request's body is at most %(bytes)s bytes.")
    return refuse(scope, 413, Refusal("bad_input", sentence, {"bytes": limit}))
