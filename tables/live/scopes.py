"""Reads the headers of a connection that Django has not seen, as Django would."""

from io import BytesIO
from typing import Any

from a2wsgi.wsgi import build_environ
from django.core.handlers.wsgi import WSGIRequest
from django.utils import translation
from starlette.types import Scope

from ledger.refusals import Refusal
from tables.api import cookies, replies


def request_of(scope: Scope) -> WSGIRequest:
    scope = {**scope, "method": "GET", "http_version": "1.1"}
    request = WSGIRequest(build_environ(scope, BytesIO()))  # type: ignore[arg-type]
    cookies.use_plain_names(request)
    return request


def error_for(scope: Scope, refusal: Refusal) -> dict[str, Any]:
    """A refusal's code, with its message in the caller's language."""
    with translation.override(translation.get_language_from_request(request_of(scope))):
        return replies.error(refusal)
