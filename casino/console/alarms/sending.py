"""Sends alarms, and each day a checkpoint, to CASINO_ALERT_URL.

What is still to send is kept in the database, so a retry survives a restart and a lost broker.
"""

import logging
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Q
from django.urls import reverse

from casino.console.alarms import raised, receiver
from casino.console.models import Alert
from casino.console.queries.event_summaries import of_incident
from casino.console.times import local, moment_text
from casino.proof.checkpoints import stored
from ledger import clock

log = logging.getLogger(__name__)

# Covers a worker that was down for days, yet spares an old site's new receiver its history.
OLDEST_ALARM_SENT = 7 * clock.DAY
FIRST_RETRY, LONGEST_RETRY = 5 * clock.SECOND, 15 * clock.MINUTE
# An alert whose worker died while sending it is tried again after this long.
LONGEST_SENDING = 2 * clock.MINUTE


def send_due() -> None:
    _queue_alerts()
    now = clock.now()
    # A time further ahead than any wait came from a clock that has since been set back.
    due = Q(due_at__lte=now) | Q(due_at__gt=now + 2 * LONGEST_RETRY)
    for alert in Alert.objects.filter(due).order_by("id"):
        _attempt(alert)


def _queue_alerts() -> None:
    """Several workers may do this at once, and the unique columns keep one row for each alert."""
    new = raised.alarms().filter(alert=None, at__gt=clock.now() - OLDEST_ALARM_SENT)
    alerts = [Alert(alarm=alarm) for alarm in new.order_by("id")]
    today = local(clock.now()).date()
    if stored.newest_number() and not Alert.objects.filter(day=today).exists():
        alerts.append(Alert(day=today))
    Alert.objects.bulk_create(alerts, ignore_conflicts=True)


def _attempt(alert: Alert) -> None:
    row = Alert.objects.filter(pk=alert.pk)
    as_read = row.filter(attempts=alert.attempts, due_at=alert.due_at)
    if not as_read.update(attempts=alert.attempts + 1, due_at=clock.now() + LONGEST_SENDING):
        return  # Another worker has taken it.
    if _send(alert):
        row.update(due_at=None)
        return
    wait = min(FIRST_RETRY * 2**alert.attempts, LONGEST_RETRY)
    row.update(due_at=clock.now() + wait)
    log.warning("%s did not reach CASINO_ALERT_URL. Retrying in %d s.", alert, wait // clock.SECOND)


def _send(alert: Alert) -> bool:
    site = urlsplit(settings.PUBLIC_URL).netloc or "Vingt-et-un"
    if alarm := alert.alarm:
        dashboard = settings.PUBLIC_URL and settings.PUBLIC_URL + reverse("admin:index")
        when = f"Raised {moment_text(alarm.at)} ({settings.TIME_ZONE})."
        text = "\n".join(filter(None, [alarm.subject, alarm.detail, when, dashboard]))
        return receiver.send_alarm(f"{site}: {of_incident(alarm).title}", text)
    checkpoint = stored.newest()
    return checkpoint is not None and receiver.send_checkpoint(
        f"{site}: {checkpoint}", checkpoint.line
    )
