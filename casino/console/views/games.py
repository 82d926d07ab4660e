from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from casino.console.forms.game import GameForm
from casino.console.queries import significant
from casino.console.queries.event_summaries import names_in
from casino.console.site import ConsoleRequest, show
from casino.console.views.acting import act, sent
from tables.coaching.stored_odds import kept_odds
from tables.models import Game
from tables.reading import lobby
from tables.streams.game import game_stream
from tables.wording.rules import console_values, highlights


def listing(request: ConsoleRequest) -> HttpResponse:
    games = [row.current for row in lobby.games()]
    odds = kept_odds([game.rules for game in games])
    rows = [(game, highlights(game.rules), odds.get(game.rules)) for game in games]
    return show(request, "games", "Games", games=rows)


def one(request: ConsoleRequest, name: str) -> HttpResponse:
    game = get_object_or_404(Game, name=name).current
    changes = significant.latest_actions_on(game_stream(name), 25)
    return show(
        request,
        "game",
        f"Game {name}",
        game=game,
        rules=console_values(game.rules),
        odds=kept_odds([game.rules]).get(game.rules),
        summaries=changes,
        names=names_in(changes),
    )


def create(request: ConsoleRequest) -> HttpResponse:
    return act(request, GameForm(sent(request), None), reverse("admin:games"))


def change(request: ConsoleRequest, name: str) -> HttpResponse:
    form = GameForm(sent(request), get_object_or_404(Game, name=name).current)
    return act(request, form, reverse("admin:game", args=[name]))
