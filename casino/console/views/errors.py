"""Gives errors under /admin/ the console's page, wherever in Django they came from."""

from collections.abc import Callable

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.utils import translation

from casino.console.site import site
from casino.serving.sessions import CONSOLE

_ERRORS = {
    400: ("That request cannot be used", "Its address or its form is malformed, or too large."),
    403: ("That form has expired", "Nothing was changed. Open the page afresh, and try again."),
    404: ("Not found", "There is no such page."),
    500: ("Something went wrong", "The site’s log has the cause."),
    503: (
        "Not just now",
        "The database is busy or out of reach. If you sent a form, check whether it took effect.",
    ),
}


class ErrorPagesMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if (
            response.status_code in _ERRORS
            and request.path_info.startswith(CONSOLE)
            and not getattr(response, "template_name", "").startswith("console/")
        ):
            response.content = _page(request, response)
            response["Content-Length"] = len(response.content)
            response["Content-Type"] = "text/html; charset=utf-8"
            response["Content-Language"] = "en"
        return response


def _page(request: HttpRequest, response: HttpResponse) -> str:
    """The page is made for a stranger, so that it needs no database."""
    stranger = HttpRequest()
    stranger.user, stranger.META = AnonymousUser(), {"SCRIPT_NAME": ""}
    title, advice = _ERRORS[response.status_code]
    context = {"title": title, "advice": advice}
    if "kept" in (expired := getattr(response, "context_data", {})):
        context |= expired | {"csrf_token": get_token(request)}
    with translation.override("en"):
        return render_to_string("console/error.html", site.each_context(stranger) | context)
