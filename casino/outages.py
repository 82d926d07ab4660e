"""When the database is away, pages say so with a 503 rather than fail with a 500."""

import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

log = logging.getLogger(__name__)


class UnavailableMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError):
            return None
        log.error("The database is unavailable: %s", error)
        message = _("The casino cannot reach its database just now. Your chips are safe.")
        return HttpResponse(
            message, "text/plain; charset=utf-8", status=503, headers={"Retry-After": "5"}
        )
