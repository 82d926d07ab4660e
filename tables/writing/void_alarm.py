"""Raises an alarm when one actor voids many dealt rounds, which is a way to choose results."""

import logging

from django.db import transaction

from ledger import clock, store, waiting
from ledger.chain import Entry
from ledger.models import NotableEvent, Player
from tables.blackjack.events import BetsClosed, RoundOpened
from tables.blackjack.state import round_id
from tables.models import Incident
from tables.models.table_states import CODEC

log = logging.getLogger(__name__)

MOST_VOIDS_A_DAY = 3
_KIND = "many_voids"


def raise_if_due(table: str, number: int, actor: int | None) -> None:
    """Raises the alarm if this void is one too many in 24 hours. Call it after the void commits."""
    subject = "command line" if actor is None else f"#{actor}"
    try:
        if Incident.was_reported(_KIND, subject):
            return
        voids = _recent_voids(actor)
        latest = voids.get(round_id(table, number))
        if latest is None or not _came_after_the_deal(latest):
            return
        dealt = [round for round, void in voids.items() if _came_after_the_deal(void)]
        if len(dealt) > MOST_VOIDS_A_DAY:
            _raise(subject, actor, dealt)
    except Exception:
        # The void stands, so its caller must not hear that it failed. The next one counts again.
        log.exception("The voids of %s could not be counted.", subject)


def _recent_voids(actor: int | None) -> dict[str, Entry]:
    """The first event of each of the actor's voids, by round. Automatic voids are left out."""
    recent = NotableEvent.objects.filter(type="void", at__gt=clock.now() - clock.DAY)
    voids = {}
    for entry in store.read_each(recent.order_by("at").values_list("stream", "version")):
        command = CODEC.decode(entry.type, entry.payload).command
        if command and command.round and command.actor == actor:
            voids[round_id(entry.stream.removeprefix("table:"), command.round)] = entry
    return voids


def _came_after_the_deal(void: Entry) -> bool:
    earlier = store.read_back(void.stream, void.version, [BetsClosed.type, RoundOpened.type])
    return next(earlier).type == BetsClosed.type


def _raise(subject: str, actor: int | None, rounds: list[str]) -> None:
    who = "The command line" if actor is None else Player.objects.get(pk=actor).username
    detail = f"{who} voided {len(rounds)} dealt rounds in 24 hours: {', '.join(rounds)}."
    with transaction.atomic():
        waiting.lock_name(f"{_KIND} {subject}")  # Voids that race must raise one alarm.
        Incident.report_once(_KIND, subject, detail)
