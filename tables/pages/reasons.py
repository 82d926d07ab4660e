"""Tells a live table's page why an operator has stopped play there."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from ledger import clock
from ledger.wallets.stream import read_wallet_state
from tables import models
from tables.pages.rendering import json_reply
from tables.reading import access, reasons
from tables.wording import stops


@require_safe
@never_cache
def at_table(request: HttpRequest, table: str) -> HttpResponse:
    player, state = request.user.pk, get_object_or_404(models.Table, id=table).current
    if player is None or not access.may_sit_at(state, player):
        raise Http404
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
