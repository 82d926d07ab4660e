"""The pages that anyone may read: the front page, the lobby and each game's rules."""

import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page

from casino.website import strategy_chart
from ledger.refusals import RefusedError
from tables import models
from tables.blackjack.rules import SHARED_SPOTS
from tables.coaching.stored_odds import kept_odds
from tables.reading import lobby as listings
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
    after = request.GET.get("after", "")
    tables, more = listings.listings(after if re.fullmatch(operating.NAME, after) else "")
    games = listings.games()
    context = {
        "cards": [(game, [each for each in tables if each["game"] == game.name]) for game in games],
        "odds": kept_odds(game.current.rules for game in games),
        "more": more,
        "spots": range(1, SHARED_SPOTS + 1),
    }
    return render(request, "website/lobby.html", context)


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
