"""The pages that anyone may read: the front page, the lobby and each game's rules."""

import re
from hashlib import sha256

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page

from casino.accounts.access import joining
from casino.serving.languages import use_open_pages_language
from casino.website import strategy_chart
from casino.website.rooms import coming
from ledger.codec import encode
from ledger.refusals import RefusedError
from tables import models
from tables.blackjack.rules import SHARED_SPOTS
from tables.coaching.stored_odds import kept_odds
from tables.reading import lobby as listings
from tables.reading import reasons
from tables.wording.rules import explanations
from tables.writing import operating


@gzip_page
def home(request: HttpRequest) -> HttpResponse:
    games = listings.games()
    odds = kept_odds(game.current.rules for game in games)
    return render(request, "website/home.html", {"games": games, "odds": odds})


@gzip_page
@never_cache
def lobby(request: HttpRequest) -> HttpResponse:
    """The open page keeps asking with `since`, and gets its live parts, or 204 if none changed."""
    use_open_pages_language(request)
    after = request.GET.get("after", "")
    tables, more = listings.listings(after if re.fullmatch(operating.NAME, after) else "")
    games, casino_pause = listings.games(), reasons.of_casino_pause()
    odds = kept_odds(game.current.rules for game in games)
    tournaments = coming.listings(request)
    shown = [(table, [] if casino_pause else _why_paused(table)) for table in tables]
    offered = [(game.name, game.version, game.current.rules in odds) for game in games]
    live = [offered, shown, casino_pause, tournaments, bool(joining.why_not_join(request))]
    mark, since = sha256(encode(live)).hexdigest()[:16], request.GET.get("since")
    if since == mark:
        return HttpResponse(status=204)
    context = {
        "cards": [
            (game, [each for each in shown if each[0]["game"] == game.name]) for game in games
        ],
        "odds": odds,
        "casino_pause": casino_pause,
        "listings": tournaments,
        "mark": mark,
        "more": more,
        "spots": range(1, SHARED_SPOTS + 1),
    }
    return render(request, "website/lobby_parts.html" if since else "website/lobby.html", context)


def _why_paused(table: listings.Listing) -> list[str]:
    return reasons.of_table_pause(table["id"]) if table["phase"] == "paused" else []


@gzip_page
def rules(request: HttpRequest, name: str = "") -> HttpResponse:
    game = get_object_or_404(models.Game, name=name.lower() or listings.first_game())
    try:
        settings = operating.readable(game).current.rules
    except RefusedError as error:
        reason = error.refusal.worded(gettext)
        return render(request, "accounts/refusal.html", {"reason": reason}, status=503)
    odds = kept_odds([settings])
    context = {
        "games": listings.games(),
        "game": game,
        "rules": settings,
        "odds": odds,
        "chart": strategy_chart.laid_out(odds[settings].strategy) if odds else None,
        "indices": odds and settings.penetration and strategy_chart.index_plays(odds[settings]),
        "explained": explanations(settings),
    }
    return render(request, "website/rules.html", context)
