"""The daily ten's page. It uses plain forms, so no answer reaches the browser before a try."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page

from casino.accounts.access import newcomers
from casino.accounts.views import base
from casino.models import DailyHand
from casino.website import daily_ten
from ledger import clock
from tables.pages.course import PLAYS
from tables.pages.rendering import page
from tables.wording.advice import why
from tables.wording.names import total_text
from tables.wording.rules import explanations


@gzip_page
@never_cache
@base.as_the_same_player
@base.may_make_player
@base.remembers_player
def daily(request: HttpRequest) -> HttpResponse:
    day = clock.today()
    if request.method == "POST":
        return _answer(request, daily_ten.hands_of(day))
    result = daily_ten.result_of(request.user.pk, day)
    hands = daily_ten.hands_of(day)  # Read second, so that its counts include the result's moves.
    done = [_answered(hand, move) for hand, move in zip(hands, result.moves, strict=False)]
    shown = next((each for each in done if str(each["number"]) == request.GET.get("hand")), None)
    if not shown and len(done) < len(hands):
        shown = _asked(hands[len(done)])
    rules = daily_ten.question_of(hands[0])[0]
    context = {
        "result": result,
        "done": done,
        "hand": shown,
        "rules": rules,
        "explained": explanations(rules),
        "address": request.build_absolute_uri(request.path),
    }
    return page(request, "daily", {}, **context)


def _answer(request: HttpRequest, hands: list[DailyHand]) -> HttpResponse:
    if request.POST.get("day") != hands[0].day.isoformat():
        messages.info(request, _("That hand’s day is over, so your answer was not counted."))
        return redirect("daily")
    hand = next((each for each in hands if str(each.number) == request.POST.get("hand")), None)
    move = request.POST.get("move", "")
    if not hand or move not in daily_ten.question_of(hand)[1].situation.legal:
        messages.error(request, _("That is not one of this hand’s moves."))
        return redirect("daily")
    try:
        player = newcomers.admit_guest(request)
    except ValidationError as error:
        return base.refusal_page(request, error)
    moves = daily_ten.answer(player.pk, hand, move).moves
    if hand.number <= len(moves) and moves[hand.number - 1] != move:
        messages.info(request, _("You had already answered this hand. The first try counts."))
    return redirect(reverse("daily", query={"hand": hand.number}))


def _asked(hand: DailyHand) -> dict[str, Any]:
    situation, advice, *_rest = daily_ten.question_of(hand)[1]
    return {
        "number": hand.number,
        "situation": situation,
        "total": total_text(advice.hand.total, advice.hand.soft),
        "controls": [control for control in PLAYS if control.play in situation.legal],
    }


def _answered(hand: DailyHand, move: str) -> dict[str, Any]:
    advice = daily_ten.question_of(hand)[1].advice
    is_right, others = move == advice.move, hand.answered - 1
    return _asked(hand) | {
        "move": move,
        "best": advice.move,
        "why": why(advice),
        "is_right": is_right,
        "others": others,
        "share": 100 * (hand.right - is_right) / others if others else None,
    }
