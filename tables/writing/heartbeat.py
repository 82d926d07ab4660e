"""Records that the site can take bets, so that an outage shows as a gap."""

from django.db import transaction

from ledger import clock
from tables.models import Pulse
from tables.writing.floor import OUTAGE

INTERVAL_SECONDS = 1


def beat(*, after_outage: bool = False) -> bool:
    """Returns whether an outage has just ended."""
    with transaction.atomic():
        pulse = Pulse.objects.select_for_update().first()
        now = clock.now()
        back = after_outage or pulse is None or now - pulse.beat_at > OUTAGE
        Pulse(1, now, now if back or pulse is None else pulse.up_since).save()
    return back
