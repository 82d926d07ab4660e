"""The coach's review of a round. It can be slow, so the replay fetches it after it has loaded."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from tables.blackjack.odds.coach import Choice
from tables.coaching import reviews
from tables.pages import frames
from tables.pages.rendering import json_reply


@require_safe
def review(request: HttpRequest, round: str) -> HttpResponse:
    row, player = frames.own_round(round, request)
    choices = reviews.choices_in([row], player)[row.id]
    return json_reply([_described(choice, row.first_version) for choice in choices])


def _described(choice: Choice, first_version: int) -> dict[str, Any]:
    """The legal moves come best first, each with its expected net in cents."""
    ranked = sorted(choice.values.items(), key=lambda each: (-each[1], each[0] != choice.best))
    return {
        "step": choice.version - first_version,
        "cards": choice.cards,
        "up": choice.up,
        "move": choice.move,
        "best": choice.best,
        "cost": choice.cost,
        "automatic": choice.automatic,
        "moves": [
            {"play": play, "share": share, "cents": round(choice.bet * share)}
            for play, share in ranked
        ],
    }
