"""Every failure leaves the API in one shape, with a status that follows from its code."""

from typing import Any

from django.db import InterfaceError, OperationalError
from django.http import Http404
from rest_framework import exceptions
from rest_framework.response import Response

from ledger.refusals import Code, RefereeCode, Refusal, RefusedError, gettext_noop
from tables.api import replies
from tables.writing.messages import NOT_SIGNED_IN, UNAVAILABLE

NOTHING_HERE = Refusal("not_found", gettext_noop("There is nothing at this address."))

_STATUS: dict[RefereeCode, int] = {
    "bad_input": 400,
    "bad_bet": 400,
    "not_signed_in": 401,
    "forbidden": 403,
    "excluded": 403,
    "not_found": 404,
    "cursor_expired": 410,
    "cursor_restored": 410,
    "rate_limited": 429,
    "unavailable": 503,
}
_CONFLICT = 409


def status_of(code: RefereeCode) -> int:
    return _STATUS.get(code, _CONFLICT)


def refused(refusal: Refusal) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if refusal.code == "not_signed_in" else None
    return Response({"error": replies.error(refusal)}, status_of(refusal.code), headers=headers)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case RefusedError():
            return refused(error.refusal)
        case exceptions.NotAuthenticated() | exceptions.AuthenticationFailed():
            return refused(NOT_SIGNED_IN)
        case Http404():
            return refused(NOTHING_HERE)
        case OperationalError() | InterfaceError():
            return refused(UNAVAILABLE)
        case exceptions.APIException():
            code: Code = "forbidden" if error.status_code == 403 else "bad_input"
            return Response({"error": {"code": code, "message": str(error)}}, error.status_code)
    return None
