"""The console's own pages, each with the right that it needs, and then its models' pages."""

from typing import Any, get_args

from django.urls import URLPattern, path, register_converter
from django.urls.converters import IntConverter, StringConverter
from django.utils.module_loading import autodiscover_modules

from casino.console.access import rights
from casino.console.queries.totals import Grouping
from casino.console.site import guarded, in_english, site
from casino.console.views import audits, dashboard, histories, reports, signing_in
from casino.console.views.site import site_page
from tables.live.lanes import DOWNLOADS, PASSWORDS, View, in_lane, posts_in_lane


class _Grouping(StringConverter):
    regex = "|".join(get_args(Grouping))


class _Id(IntConverter):
    regex = "[0-9]{1,18}"  # A number with more digits could overflow the column.


register_converter(_Grouping, "grouping")
register_converter(_Id, "id")


def _page(route: str, view: View, name: str, right: str | None, **fixed: Any) -> URLPattern:
    return path(route, guarded(view, right), fixed, name)


_PLAY, _REPORTS, _PROOF = rights.READ_PLAY, rights.READ_REPORTS, rights.PROVE_BOOKS

autodiscover_modules("admin")  # Each app registers its own models with the site.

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
    _page("alarms/acknowledge/", dashboard.acknowledge, "acknowledge", rights.RUN_FLOOR),
    _page("site/", site_page, "site", rights.CHANGE_SITE),
    _page("search/", dashboard.results, "search", _PLAY),
    _page("players/<id:id>/statement/", histories.statement, "player-statement", _PLAY),
    _page("tables/<slug:id>/shoes/", histories.shoe_list, "shoes", _PLAY),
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
    _page("returns/", reports.against_theory, "returns", _REPORTS),
    _page("significant/", histories.significant_events, "significant", _REPORTS),
    _page("events/", histories.events, "events", _PROOF),
    _page("audits/start/", audits.start, "start-audit", _PROOF),
    _page("audits/evidence.zip", in_lane(DOWNLOADS, audits.evidence), "evidence", _PROOF),
    _page("audits/ledger.jsonl", in_lane(DOWNLOADS, audits.export), "export", _PROOF),
    _page(
        "audits/checkpoints.jsonl", in_lane(DOWNLOADS, audits.checkpoints), "checkpoints", _PROOF
    ),
    _page("audits/latest-checkpoint.jsonl", audits.latest_checkpoint, "latest-checkpoint", _PROOF),
    _page("audits/public-key.pem", audits.public_key, "public-key", _PROOF),
    *site.get_urls(),
]
