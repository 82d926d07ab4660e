"""Refusals that are made before a request reaches Django, in the shape of the API's."""

from typing import cast

from corsheaders.middleware import CorsMiddleware
from django.conf import settings
from django.http import HttpResponse
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from ledger.refusals import Code
from tables.live.scopes import request_of


class _EarlyRefusal(JSONResponse):
    """Has the CORS headers that Django would add, so that an allowed origin can read it."""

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
