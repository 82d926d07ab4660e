"""The admin site: who may enter it, and where its models' pages are."""

from functools import wraps
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import include, path
from django.utils import translation
from django.utils.text import slugify
from unfold.sites import UnfoldAdminSite

from casino.console import navigation
from casino.console.access import looks, second_factor
from casino.serving.sessions import CONSOLE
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

    def get_urls(self) -> list[Any]:
        """A model's pages are under its plural name, such as /admin/rounds/."""
        return [
            path("jsi18n/", guarded(self.i18n_javascript, None), name="jsi18n"),
            *[
                path(f"{slugify(str(model._meta.verbose_name_plural))}/", include(admin.urls))
                for model, admin in self._registry.items()
            ],
        ]

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        return []  # The sidebar groups the pages by job, so no app has a page of its own.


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
        try:
            if right is not None and not request.user.has_perm(right):
                raise PermissionDenied
            return _log_download(request, view(request, **arguments))
        except PermissionDenied:
            return show(request, "forbidden", "Not allowed", status=403)

    return in_english(site.admin_view(checked))


def _log_download(request: ConsoleRequest, response: HttpResponseBase) -> HttpResponseBase:
    if response.has_header("Content-Disposition"):
        file = request.path_info.removeprefix(CONSOLE)
        looks.record(request.user, looks.What.DOWNLOAD, [None], file)
    return response


def show(
    request: HttpRequest, template: str, title: str, *, status: int = 200, **context: Any
) -> TemplateResponse:
    context = site.each_context(request) | {"title": title} | context
    return TemplateResponse(request, f"console/{template}.html", context, status=status)
