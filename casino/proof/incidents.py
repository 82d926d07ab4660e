"""Tells operators of a fault, without repeating it every minute."""

import logging

from ledger import clock
from tables.models import Incident

log = logging.getLogger(__name__)

REMINDER_INTERVAL = 24 * clock.HOUR


def report_once(kind: str, subject: str, detail: str, since: int) -> None:
    """Unless the same trouble has been reported after `since`, and within the last day."""
    now = clock.now()
    # Times that are still to come were dated by a clock that was ahead, and say nothing.
    latest = now + clock.MINUTE
    earliest = max(since if since <= latest else 0, now - REMINDER_INTERVAL)
    reported = Incident.objects.filter(at__gt=earliest, at__lte=latest)
    if not reported.filter(kind=kind, subject=subject).exists():
        log.error("%s", detail)
        Incident.objects.create(at=now, kind=kind, subject=subject, detail=detail)
