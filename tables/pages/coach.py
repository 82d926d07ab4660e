"""The card counter's remarks on a round. They are slow, so the replay fetches them last."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from tables.coaching.remarks import remarks_on
from tables.pages.rendering import json_reply
from tables.reading import access


@require_safe
def remarks(request: HttpRequest, round: str) -> HttpResponse:
    return json_reply([each._asdict() for each in remarks_on(*access.own_round(round, request))])
