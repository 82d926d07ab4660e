"""The sidebar. It offers only the pages that the operator may open."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from casino.console.access.rights import PROVE_BOOKS, READ_PLAY, READ_REPORTS, READ_STAFF

_SECTIONS = {
    "": [("Dashboard", "space_dashboard", "index", READ_REPORTS)],
    "Floor": [
        ("Rounds", "playing_cards", "rounds", READ_PLAY),
        ("Players and wallets", "group", "players", READ_PLAY),
        ("Tables", "table_restaurant", "tables", READ_PLAY),
        ("Games", "rule", "games", READ_PLAY),
    ],
    "Books": [
        ("Reports", "bar_chart", "reports", READ_REPORTS),
        ("Period statement", "balance", "statement", READ_REPORTS),
        ("Return to player", "monitoring", "returns", READ_REPORTS),
    ],
    "Oversight": [
        ("Significant events", "flag", "significant", READ_REPORTS),
        ("Audits", "verified", "audits", PROVE_BOOKS),
        ("Ledger", "receipt_long", "events", PROVE_BOOKS),
        ("Staff", "badge", "staff", READ_STAFF),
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
