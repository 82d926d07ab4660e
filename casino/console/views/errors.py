"""Keeps the console's look on every error, and its pages open when their data is damaged."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.deprecation import MiddlewareMixin

from casino.console.queries.stored import DAMAGE, Stored
from casino.console.site import ConsoleRequest, show, site
from casino.console.templatetags.console import tags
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


class ErrorPagesMiddleware(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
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
    """Renders the error as if for a signed-out visitor, so that it needs no database."""
    stranger = HttpRequest()
    stranger.user, stranger.META = AnonymousUser(), {"SCRIPT_NAME": ""}
    title, advice = _ERRORS[response.status_code]
    context = {"title": title, "advice": advice}
    if "kept" in (expired := getattr(response, "context_data", {})):
        context |= expired | {"csrf_token": get_token(request)}
    with translation.override("en"):
        return render_to_string("console/error.html", site.each_context(stranger) | context)


log = logging.getLogger(__name__)


def page_or_stored(
    request: ConsoleRequest,
    title: str,
    page: Callable[[], Any],
    stored: Callable[[], Stored | None],
) -> HttpResponse:
    """The page or, if it cannot be made, what is stored and what is wrong with it."""
    try:
        response: Any = page()
        return response.render() if hasattr(response, "render") else response  # type: ignore[no-any-return]
    except (Http404, *DAMAGE) as error:
        if (found := stored()) is None:
            raise
        log.exception("%s cannot be shown", title)
        problems = found.problems or [f"Reading it failed. {type(error).__name__}: {error}"]
        return show(request, "stored", title, stored=found, problems=problems)


def cell_or_tag(column: Callable[[Any], Any]) -> Callable[[Any], Any]:
    @wraps(column)
    def cell(row: Any) -> Any:
        try:
            return column(row)
        except DAMAGE:
            log.exception("%s of %s cannot be shown", column.__name__, row)
            return tags({"damaged": "alarm"})

    return cell
