"""The admin site: who may enter it, and where its models' pages are."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, cast

from django.apps import apps
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import Value
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import TemplateResponse
from django.urls import include, path, reverse
from django.utils import translation
from django.utils.text import slugify
from unfold.sites import UnfoldAdminSite

from casino.console.access import looks, rights, second_factor
from casino.serving.sessions import CONSOLE
from ledger.models import Player
from ledger.prepared import prepared
from tables.live.lanes import View

_SECTIONS = {
    "": [("Dashboard", "space_dashboard", "index", rights.READ_REPORTS)],
    "Floor": [
        ("Rounds", "playing_cards", "tables_round_changelist", rights.READ_PLAY),
        ("Players and wallets", "group", "ledger_player_changelist", rights.READ_PLAYERS),
        ("Invitations", "mail", "accounts_siteinvitation_changelist", rights.READ_SITE_INVITATIONS),
        ("Tables", "table_restaurant", "tables_table_changelist", rights.WATCH_TABLES),
        ("Rooms", "trophy", "tables_room_changelist", rights.READ_ROOMS),
        ("Seasons", "leaderboard", "tables_season_changelist", rights.READ_SEASONS),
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
        ("Site", "storefront", "site", rights.CHANGE_SITE),
        ("Staff", "badge", "console_staffmember_changelist", rights.READ_STAFF),
        ("API keys", "key", "integration_apikey_changelist", rights.READ_KEYS),
        ("Webhooks", "webhook", "integration_webhook_changelist", rights.READ_WEBHOOKS),
        ("Deliveries", "outbox", "integration_delivery_changelist", rights.READ_DELIVERIES),
        ("Who looked", "visibility", "console_look_changelist", rights.READ_LOOKS),
    ],
}
# Each of these pages is left out of the sidebar until its model has a row.
# A page on which staff make the first row, such as Rooms, must not be among them.
_FILLED_BY = {
    "Rounds": "tables.Round",
    "Seasons": "tables.Season",
    "Approvals": "console.AdjustmentRequest",
    "Reports": "tables.Total",
    "Return to player": "tables.Total",
    "API keys": "integration.ApiKey",
    "Webhooks": "integration.Webhook",
    "Deliveries": "integration.Delivery",
    "Who looked": "console.Look",
}
_NOT_DONE = "You were signed out, so the form that you sent was not acted on. Send it again."


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    return [
        {"title": title, "items": [_item(request, *item) for item in items]}
        for title, items in _SECTIONS.items()
    ]


def _item(request: HttpRequest, title: str, icon: str, name: str, right: str) -> dict[str, Any]:
    link = _link(name)
    active = request.path == link if name == "index" else request.path.startswith(link)
    may_open, model = request.user.has_perm(right), _FILLED_BY.get(title)
    is_empty = may_open and model and not (active or _any_row(model)())
    return {
        "title": title,
        "icon": icon,
        "link": link,
        "active": active,
        "is_empty": is_empty,
        "has_permission": may_open and not is_empty,  # Unfold shows an item only if this is set.
    }


@cache
def _link(name: str) -> str:
    return reverse(f"admin:{name}")


@cache
def _any_row(model: str) -> Callable[[], list[Any]]:
    return prepared(lambda: apps.get_model(model).objects.order_by().values_list(Value(1))[:1])


def empty_pages(request: HttpRequest) -> list[dict[str, Any]]:
    return [item for section in sidebar(request) for item in section["items"] if item["is_empty"]]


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

    return in_english(_telling_the_signed_out(site.admin_view(checked)))


def _telling_the_signed_out(view: View) -> View:
    """Django sends a signed-out request to sign in, and drops what it asked for without a word."""

    @wraps(view)
    def telling(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not site.has_permission(request):
            if "HX-Request" in request.headers:
                # htmx would replace a panel with a part that the sign-in page lacks, so it must
                # reload the page.
                return HttpResponse(status=204, headers={"HX-Refresh": "true"})
            response = view(request, **arguments)
            is_dropped = request.method == "POST" and response.status_code == 302
            if is_dropped and request.path != reverse("admin:logout"):
                messages.error(request, _NOT_DONE)  # The first page after signing in shows it.
            return response
        return view(request, **arguments)

    return telling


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
