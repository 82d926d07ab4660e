"""Tells operators of a fault, without repeating it every minute."""

import logging

from ledger import clock
from tables.models import Incident

log = logging.getLogger(__name__)

REMINDER_INTERVAL = clock.DAY


def report_once(kind: str, subject: str, detail: str, since: int) -> None:
    """Records an incident, unless the same one was recorded after `since` and in the last day."""
    now = clock.now()
    # A time in the future came from a clock that was ahead, and is ignored.
    latest = now + clock.MINUTE
    earliest = max(since if since <= latest else 0, now - REMINDER_INTERVAL)
    reported = Incident.objects.filter(at__gt=earliest, at__lte=latest)
    if not reported.filter(kind=kind, subject=subject).exists():
        log.error("%s", detail)
        Incident.objects.create(at=now, kind=kind, subject=subject, detail=detail)
