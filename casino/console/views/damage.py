"""Keeps pages open when the data that they are about is damaged."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpResponse

from casino.console.queries.stored import DAMAGE, Stored
from casino.console.site import ConsoleRequest, show
from casino.console.templatetags.console import tags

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
