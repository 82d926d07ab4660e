"""Every page of the console, with the right that it needs."""

from typing import Any, get_args

from django.urls import URLPattern, path, register_converter
from django.urls.converters import IntConverter, StringConverter

from casino.console.access import rights
from casino.console.queries.totals import Grouping
from casino.console.site import guarded, in_english
from casino.console.views import (
    audits,
    dashboard,
    games,
    oversight,
    players,
    reports,
    returns,
    rounds,
    search,
    signing_in,
    staff,
    tables,
)
from tables.live.lanes import DOWNLOADS, ODDS, PASSWORDS, View, in_lane, posts_in_lane


class _Grouping(StringConverter):
    regex = "|".join(get_args(Grouping))


class _Id(IntConverter):
    regex = "[0-9]{1,18}"  # Any more would overflow the column.


register_converter(_Grouping, "grouping")
register_converter(_Id, "id")


def _page(route: str, view: View, name: str, right: str | None, **fixed: Any) -> URLPattern:
    return path(route, guarded(view, right), fixed, name)


_PLAY, _REPORTS, _PROOF = rights.READ_PLAY, rights.READ_REPORTS, rights.PROVE_BOOKS
_FLOOR, _PROTECT, _STAFF = rights.RUN_FLOOR, rights.PROTECT_PLAYERS, rights.MANAGE_STAFF

# No game's or table's name starts with an underscore, so `_new` cannot clash with one.
app_name = "admin"
urlpatterns = [
    path(
        "login/",
        posts_in_lane(PASSWORDS, in_english(signing_in.PasswordView.as_view())),
        name="login",
    ),
    path("second-factor/", in_english(signing_in.CodeView.as_view()), name="second-factor"),
    _page("logout/", signing_in.sign_out, "logout", None),
    _page(
        "password/", posts_in_lane(PASSWORDS, signing_in.change_password), "password_change", None
    ),
    _page("", dashboard.dashboard, "index", _REPORTS),
    _page("search/", search.results, "search", _PLAY),
    _page("pause/", tables.pause_casino, "pause-casino", _FLOOR, paused=True),
    _page("resume/", tables.pause_casino, "resume-casino", _FLOOR, paused=False),
    _page("rounds/", rounds.listing, "rounds", _PLAY),
    _page("rounds/<slug:id>/", rounds.one, "round", _PLAY),
    _page("rounds/<slug:id>/void/", rounds.void, "void", _FLOOR),
    _page("players/", players.listing, "players", _PLAY),
    _page("players/<id:id>/", players.one, "player", _PLAY),
    _page("players/<id:id>/statement/", players.statement, "player-statement", _PLAY),
    _page("players/<id:id>/adjust/", players.adjust, "adjust", rights.ADJUST_BALANCES),
    _page("players/<id:id>/limits/", players.limits, "limits", _PROTECT),
    _page("players/<id:id>/suspend/", players.suspend, "suspend", _PROTECT, suspended=True),
    _page("players/<id:id>/reinstate/", players.suspend, "reinstate", _PROTECT, suspended=False),
    _page("tables/", tables.listing, "tables", _PLAY),
    _page("tables/_new/", tables.open_table, "open-table", _FLOOR),
    _page("tables/<slug:id>/", tables.one, "table", _PLAY),
    _page("tables/<slug:id>/shoes/", tables.shoe_list, "shoes", _PLAY),
    _page("tables/<slug:id>/game/", tables.change_game, "table-game", _FLOOR),
    _page("tables/<slug:id>/pause/", tables.pause, "pause-table", _FLOOR, paused=True),
    _page("tables/<slug:id>/resume/", tables.pause, "resume-table", _FLOOR, paused=False),
    _page("games/", games.listing, "games", _PLAY),
    _page("games/_new/", posts_in_lane(ODDS, games.create), "create-game", _FLOOR),
    _page("games/<slug:name>/", games.one, "game", _PLAY),
    _page("games/<slug:name>/change/", posts_in_lane(ODDS, games.change), "change-game", _FLOOR),
    _page("reports/", reports.report, "reports", _REPORTS),
    _page("reports/<grouping:by>/", reports.report, "report", _REPORTS),
    _page(
        "reports/<grouping:by>.csv",
        in_lane(DOWNLOADS, reports.report),
        "report-csv",
        _REPORTS,
        csv=True,
    ),
    _page("statement/", reports.statement, "statement", _REPORTS),
    _page(
        "statement.csv", in_lane(DOWNLOADS, reports.statement), "statement-csv", _REPORTS, csv=True
    ),
    _page("returns/", returns.against_theory, "returns", _REPORTS),
    _page("significant/", oversight.significant_events, "significant", _REPORTS),
    _page("events/", oversight.events, "events", _PROOF),
    _page("audits/", audits.audits, "audits", _PROOF),
    _page("audits/<id:id>/", audits.audits, "audit", _PROOF),
    _page("audits/start/", audits.start, "start-audit", _PROOF),
    _page("audits/ledger.jsonl", in_lane(DOWNLOADS, audits.export), "export", _PROOF),
    _page(
        "audits/checkpoints.jsonl", in_lane(DOWNLOADS, audits.checkpoints), "checkpoints", _PROOF
    ),
    _page("audits/public-key.pem", audits.public_key, "public-key", _PROOF),
    _page("staff/", staff.listing, "staff", rights.READ_STAFF),
    _page("staff/add/", posts_in_lane(PASSWORDS, staff.add), "add-staff", _STAFF),
    _page("staff/<id:id>/", staff.change, "change-staff", _STAFF),
    _page("staff/<id:id>/reset/", posts_in_lane(PASSWORDS, staff.reset), "reset-staff", _STAFF),
]
