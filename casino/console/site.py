"""The admin site. No model is registered with it, so nothing can be edited or deleted in place."""

from functools import wraps
from typing import Any, cast

from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.utils import translation
from unfold.sites import UnfoldAdminSite

from casino.console import navigation
from casino.console.access import second_factor
from ledger.models import Player
from tables.live.lanes import View


class ConsoleRequest(HttpRequest):
    """A request from a signed-in member of staff."""

    user: Player


class ConsoleSite(UnfoldAdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        if not hasattr(request, "_admitted"):  # Cached, because every page asks several times.
            member = cast(Any, request.user)
            request._admitted = super().has_permission(request) and (  # type: ignore[attr-defined]
                member.is_verified() or not second_factor.is_required(member)
            )
        return bool(request._admitted)  # type: ignore[attr-defined]

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        return navigation.sidebar(request)


site = ConsoleSite()


def in_english(view: View) -> View:
    @wraps(view)
    def translated(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        translation.activate("en")
        return view(request, **arguments)

    return translated


def guarded(view: View, right: str | None) -> View:
    """Limits a view to signed-in staff who have `right`, or to any staff if it is None."""

    @wraps(view)
    def checked(request: ConsoleRequest, **arguments: Any) -> HttpResponseBase:
        if right is not None and not request.user.has_perm(right):
            return show(request, "forbidden", "Not allowed", status=403)
        return view(request, **arguments)

    return in_english(site.admin_view(checked))


def show(
    request: HttpRequest, template: str, title: str, *, status: int = 200, **context: Any
) -> TemplateResponse:
    context = site.each_context(request) | {"title": title} | context
    return TemplateResponse(request, f"console/{template}.html", context, status=status)
