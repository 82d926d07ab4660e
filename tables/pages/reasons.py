"""Tells a live table's page why an operator has stopped play there."""

from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ledger import clock
from ledger.wallets.stream import read_wallet_state
from tables import models
from tables.pages.rendering import json_reply
from tables.reading import reasons
from tables.wording import stops


@require_safe
@never_cache
def at_table(request: HttpRequest, table: str) -> HttpResponse:
    if (player := request.user.pk) is None:
        raise Http404
    state = get_object_or_404(models.Table, Q(owner=None) | Q(owner=player), id=table).current
    wallet, now = read_wallet_state(player), clock.now()
    stop = stops.of_stake(wallet, state.game.rules.min_bet, now)
    return json_reply(
        [
            *reasons.of_stop(wallet, stop, now),
            *reasons.of_casino_pause(),
            *reasons.of_table_pause(table),
            *reasons.of_table_pause(table, "closed"),
            *reasons.of_last_void(state),
        ]
    )
