"""When the database cannot be reached, pages say so with a 503 rather than fail with a 500."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from django.views import defaults


def server_error(request: HttpRequest) -> HttpResponse:
    """This is Django's handler500, so it also covers errors in middleware and in the 404 page."""
    if not isinstance(sys.exception(), OperationalError | InterfaceError):
        return defaults.server_error(request)
    message = _("The casino cannot reach its database just now. Your chips are safe.")
    return HttpResponse(message, "text/plain; charset=utf-8", 503, headers={"Retry-After": "5"})
