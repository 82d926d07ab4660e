"""When the database is away, pages say so with a 503 rather than fail with a 500."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views import defaults


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's last resort, so it also covers middleware and the page for a 404."""
    if not isinstance(sys.exception(), OperationalError | InterfaceError):
        return defaults.server_error(request)
    message = _("The casino cannot reach its database just now. Your chips are safe.")
    return HttpResponse(message, "text/plain; charset=utf-8", 503, headers={"Retry-After": "5"})
