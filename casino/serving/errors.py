"""Answers for what no view handles: early refusals, and a database that cannot be reached."""

import sys
from typing import cast

from corsheaders.middleware import CorsMiddleware
from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views import defaults
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from ledger.refusals import Code
from tables.live.handshake import request_of


class _EarlyRefusal(JSONResponse):
    """A refusal made before Django runs. It adds CORS headers, so an allowed origin can read it."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if settings.ALLOWED_ORIGINS and scope["type"] == "http":
            request, refusal = request_of(scope), HttpResponse(status=self.status_code)
            request.method = scope["method"]
            answer = cast(HttpResponse, CorsMiddleware(lambda _: refusal)(request))
            if answer is not refusal:
                # A preflight must succeed, or the page never sends its call and learns nothing.
                return await Response(headers=answer.headers)(scope, receive, send)
            del answer["Content-Type"]
            self.headers.update(answer.headers)
        return await super().__call__(scope, receive, send)


def error(status: int, code: Code, message: str) -> JSONResponse:
    return _EarlyRefusal({"error": {"code": code, "message": message}}, status)


def unavailable() -> JSONResponse:
    return error(503, "unavailable", "The casino cannot answer just now. Try again shortly.")


def server_error(request: HttpRequest) -> HttpResponse:
    """This is Django's handler500, so it also covers errors in middleware and in the 404 page."""
    if not isinstance(sys.exception(), OperationalError | InterfaceError):
        return defaults.server_error(request)
    message = _("The casino cannot reach its database just now. Your chips are safe.")
    return HttpResponse(message, "text/plain; charset=utf-8", 503, headers={"Retry-After": "5"})
