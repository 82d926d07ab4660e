"""The admin site: who may enter it, and where its models' pages are."""

from functools import wraps
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import include, path, reverse
from django.utils import translation
from django.utils.text import slugify
from unfold.sites import UnfoldAdminSite

from casino.console.access import looks, rights, second_factor
from casino.serving.sessions import CONSOLE
from ledger.models import Player
from tables.live.lanes import View

_SECTIONS = {
    "": [("Dashboard", "space_dashboard", "index", rights.READ_REPORTS)],
    "Floor": [
        ("Rounds", "playing_cards", "tables_round_changelist", rights.READ_PLAY),
        ("Players and wallets", "group", "ledger_player_changelist", rights.READ_PLAYERS),
        ("Tables", "table_restaurant", "tables_table_changelist", rights.WATCH_TABLES),
        ("Rooms", "trophy", "tables_room_changelist", rights.READ_ROOMS),
        ("Games", "rule", "tables_game_changelist", rights.READ_GAMES),
        ("Approvals", "how_to_reg", "console_adjustmentrequest_changelist", rights.READ_APPROVALS),
    ],
    "Books": [
        ("Reports", "bar_chart", "reports", rights.READ_REPORTS),
        ("Period statement", "balance", "statement", rights.READ_REPORTS),
        ("Return to player", "monitoring", "returns", rights.READ_REPORTS),
    ],
    "Oversight": [
        ("Significant events", "flag", "significant", rights.READ_REPORTS),
        ("Audits", "verified", "console_audit_changelist", rights.READ_AUDITS),
        ("Ledger", "receipt_long", "events", rights.PROVE_BOOKS),
        ("Staff", "badge", "console_staffmember_changelist", rights.READ_STAFF),
        ("API keys", "key", "integration_apikey_changelist", rights.READ_KEYS),
        ("Webhooks", "webhook", "integration_webhook_changelist", rights.READ_WEBHOOKS),
        ("Deliveries", "outbox", "integration_delivery_changelist", rights.READ_DELIVERIES),
        ("Who looked", "visibility", "console_look_changelist", rights.READ_LOOKS),
    ],
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    return [
        {"title": title, "items": [_item(request, *item) for item in items]}
        for title, items in _SECTIONS.items()
    ]


def _item(request: HttpRequest, title: str, icon: str, name: str, right: str) -> dict[str, Any]:
    link = reverse(f"admin:{name}")
    return {
        "title": title,
        "icon": icon,
        "link": link,
        "active": request.path == link if name == "index" else request.path.startswith(link),
        "has_permission": request.user.has_perm(right),
    }


class ConsoleRequest(HttpRequest):
    """A request from a signed-in member of staff."""

    user: Player


class ConsoleSite(UnfoldAdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        # The answer is cached on the request, because every page asks several times.
        if not hasattr(request, "_admitted"):
            member = cast(Any, request.user)
            request._admitted = super().has_permission(request) and (  # type: ignore[attr-defined]
                member.is_verified() or not second_factor.is_required(member)
            )
        return bool(request._admitted)  # type: ignore[attr-defined]

    def get_sidebar_list(self, request: HttpRequest) -> list[dict[str, Any]]:
        return sidebar(request)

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
