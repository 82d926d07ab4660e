"""What the table's pages share: rendering, and frames, each a table's state after one event."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from csp.constants import SELF
from csp.decorators import csp_replace
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.clickjacking import xframe_options_sameorigin

from ledger.codec import encode, published
from ledger.models import Player
from tables import models
from tables.api import cookies
from tables.blackjack.events import BetPlaced
from tables.blackjack.record import MOVE_OF, Step
from tables.blackjack.state import Table
from tables.blackjack.view import table_view
from tables.live.lanes import View
from tables.pages.phrases import phrases
from tables.reading import stored_rounds
from tables.wording.events import is_automatic


def page(request: HttpRequest, name: str, data: dict[str, Any], **context: object) -> HttpResponse:
    """Renders templates/tables/NAME.html, whose scripts are in the folder of the same name.

    A variant of a page is named FOLDER.VARIANT.
    """
    shared = {"phrases": phrases(), "csrfCookie": cookies.own_name(settings.CSRF_COOKIE_NAME)}
    data = msgspec.json.decode(encode(data | shared))
    return render(request, f"tables/{name}.html", context | {"data": data})


def json_reply(data: object) -> HttpResponse:
    return HttpResponse(encode(data), "application/json")


def frameable(view: View, also_by: Sequence[str] = ()) -> View:
    """Lets this site's pages, and the origins in `also_by`, show the page in an iframe."""
    return csp_replace({"frame-ancestors": [SELF, *also_by]})(xframe_options_sameorigin(view))


def frame(table: Table, names: Mapping[int, str]) -> dict[str, Any]:
    """A table's view, and whether its round is over."""
    ending = "voided" if table.voided else "settled"
    return table_view(table, names) | {"ending": ending if table.stage == "ended" else None}


def names_in(steps: Sequence[Step]) -> dict[int, str]:
    players = {player for step in steps for player in step.table.holders.values()}
    return dict(Player.objects.filter(pk__in=players).values_list("pk", "username"))


def ending_of(round: models.Round) -> dict[str, Any]:
    """What the table still shows of an ended round: its last frame, and any automatic moves."""
    entries = stored_rounds.entries_of(round)
    steps = stored_rounds.steps_of(round.table, entries)
    automatic = [
        entry
        for entry, step in zip(entries, steps, strict=True)
        if type(step.event) in (*MOVE_OF, BetPlaced) and is_automatic(step.event)
    ]
    return {
        "id": round.id,
        "frame": frame(steps[-1].table, names_in(steps)),
        "automatic": published(automatic),
    }
