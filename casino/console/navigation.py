"""The sidebar. It offers only the pages that the operator may open."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from casino.console.access import rights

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
