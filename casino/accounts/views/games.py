"""The pages that anyone may read: the front page, the lobby and each game's rules."""

import re

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from tables import lobby as listings
from tables import models, operating
from tables.blackjack.rules import CHIP, SHARED_SPOTS

EXAMPLE_BET = 10 * CHIP


def home(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/home.html", {"games": listings.games()})


@never_cache
def lobby(request: HttpRequest) -> HttpResponse:
    after = request.GET.get("after", "")
    tables, more = listings.listings(after if re.fullmatch(operating.NAME, after) else "")
    context = {
        "games": listings.games(),
        "tables": tables,
        "more": more,
        "spots": range(1, SHARED_SPOTS + 1),
    }
    return render(request, "accounts/lobby.html", context)


def rules(request: HttpRequest, name: str) -> HttpResponse:
    game = get_object_or_404(models.Game, name=name.lower())
    settings = game.current.rules
    context = {
        "games": listings.games(),
        "game": game,
        "rules": settings,
        "example_bet": EXAMPLE_BET,
        "example_prize": settings.blackjack_prize(EXAMPLE_BET),
        "example_insurance": settings.insurance_price(EXAMPLE_BET),
    }
    return render(request, "accounts/rules.html", context)
