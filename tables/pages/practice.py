"""Practice with no chips. The page gets all its hands at once, and sends back only scores."""

from itertools import pairwise
from typing import Any

import msgspec
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from tables import models
from tables.blackjack.rules import Game
from tables.coaching import stored_odds
from tables.coaching.course import RESULTS_KEPT, Result, keep, results_of
from tables.coaching.practice import Exercise, chart_section, close_calls, own_mistakes
from tables.pages import course, phrases
from tables.pages.rendering import page
from tables.reading import history, lobby
from tables.wording.advice import why
from tables.wording.names import total_text

SECTIONS = {
    "": _("All hands"),
    "hard": _("Hard totals"),
    "soft": _("Soft totals"),
    "pairs": _("Pairs"),
}


@require_safe
@gzip_page
@never_cache
def practice(request: HttpRequest) -> HttpResponse:
    player, games = request.user.pk, {game.name: game.current for game in lobby.games()}
    last = _last_played(player)
    usual = last if last and last in games else next(iter(games), "")
    if not (game := games.get(request.GET.get("game", "").strip().lower() or usual)):
        raise Http404
    drill, titles = request.GET.get("drill", "").strip().lower(), SECTIONS | course.STEPS
    if drill not in titles:
        raise Http404
    data: dict[str, Any] = {
        "game": game.name,
        "holeCard": game.rules.has_hole_card,
        "words": phrases.in_practice(),
        "title": str(titles[drill]) if drill else None,
    }
    if drill in course.STEPS:
        data["hands"] = course.questions(drill, game.rules)
        data["course"] = _progress(drill, player)
    else:
        data["hands"] = [_described(each) for each in _exercises(drill, player, game)]
    return page(
        request,
        "practice",
        data,
        games=games,
        game=game.name,
        rules=game.rules,
        controls=course.TAGS if drill == "values" else course.PLAYS,
        drill=drill,
        title=titles[drill],
        drills=course.STEPS if drill in course.STEPS else SECTIONS,
        next_step=dict(pairwise(course.STEPS)).get(drill),
    )


@require_POST
def keep_result(request: HttpRequest, player: int) -> HttpResponse:
    # The address names the player, so that an old tab cannot give a result to someone else.
    if request.user.pk != player:
        raise Http404
    try:
        keep(player, msgspec.json.decode(request.body, type=Result))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        return HttpResponseBadRequest(str(error), content_type="text/plain")
    return HttpResponse(status=204)


def _exercises(section: str, player: int | None, game: Game) -> list[Exercise]:
    odds = stored_odds.get_or_calculate(game.rules)
    mistakes = own_mistakes(player, game, odds) if player else []
    if not section:
        return [*mistakes, *close_calls(game.rules, odds)]
    own = [each for each in mistakes if each.advice.square.section == section]
    return [*own, *chart_section(section, game.rules, odds)]


def _progress(step: str, player: int | None) -> dict[str, object]:
    results = results_of(player) if player else []
    return {
        "step": step,
        "results": [each for each in results if each["step"] == step],
        "kept": RESULTS_KEPT,
        "address": reverse("course-result", args=[player]) if player else None,
    }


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
        "choices": list(advice.values),
        "values": advice.values,
        "mistake": exercise.mistake,
        "played": exercise.played,
    }
