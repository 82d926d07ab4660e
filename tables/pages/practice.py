"""Practice with no chips. The page gets all its hands at once, and writes nothing back."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_safe

from tables import models
from tables.coaching import stored_odds
from tables.coaching.practice import Exercise, close_calls, own_mistakes
from tables.pages import phrases
from tables.pages.controls import CONTROLS
from tables.pages.rendering import page
from tables.reading import history, lobby
from tables.wording.advice import why
from tables.wording.names import total_text


@require_safe
@gzip_page
@never_cache
def practice(request: HttpRequest) -> HttpResponse:
    player, games = request.user.pk, {game.name: game.current for game in lobby.games()}
    last = _last_played(player)
    usual = last if last and last in games else next(iter(games), "")
    if not (game := games.get(request.GET.get("game", "").strip().lower() or usual)):
        raise Http404
    odds = stored_odds.get_or_calculate(game.rules)
    mistakes = own_mistakes(player, game, odds) if player else []
    data = {
        "game": game.name,
        "holeCard": game.rules.has_hole_card,
        "hands": [_described(each) for each in (*mistakes, *close_calls(game.rules, odds))],
        "words": phrases.in_practice(),
    }
    controls = [*CONTROLS["moves"], *CONTROLS["answers"]]
    return page(request, "practice", data, games=games, game=game.name, controls=controls)


def _last_played(player: int | None) -> str | None:
    seat = history.seats_of(player).first() if player else None
    return models.Round.objects.get(id=seat.round_id).game if seat else None


def _described(exercise: Exercise) -> dict[str, Any]:
    situation, advice = exercise.situation, exercise.advice
    return {
        "cards": situation.cards,
        "up": situation.up,
        "total": total_text(advice.hand.total, advice.hand.soft),
        "square": "/".join(map(str, advice.square)),
        "move": advice.move,
        "why": why(advice),
        "values": advice.values,
        "mistake": exercise.mistake,
        "played": exercise.played,
    }
