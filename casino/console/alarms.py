"""Finds the alarms, and sends them and a daily checkpoint to the service at CASINO_ALERT_URL.

That address is a secret, so no error quotes it. What is still to be sent is kept in the database,
so a retry survives a restart and a lost broker.
"""

import logging
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse

from casino.console.models import Alert
from casino.console.queries.event_summaries import of_incident
from casino.console.times import local, moment_text
from casino.proof.checkpoints import stored
from ledger import clock
from ledger.refusals import bad_input
from tables.models import Incident
from tables.models.operations import ALARM_KINDS


def raised() -> QuerySet[Incident]:
    return Incident.objects.filter(kind__in=ALARM_KINDS)


def unacknowledged() -> QuerySet[Incident]:
    return raised().filter(acknowledgement=None).order_by("-id")


CHECKPOINT_FILE = "checkpoint.jsonl"


@cache
def _receivers(address: str) -> Any:
    # Apprise takes about a second to load, so it is imported only by a site that sends alerts.
    import apprise

    found = apprise.Apprise()
    try:
        # Only one receiver is allowed, or a retry for one would repeat the alert to the others.
        usable = found.add(address) and len(found) == 1
    except Exception:
        usable = False
    if not usable:
        raise bad_input(
            "CASINO_ALERT_URL must be one address that Apprise knows, such as "
            "ntfys://host/topic, mailtos://user:password@host or, for a webhook, jsons://host/path"
        )
    # A long message is split and not cut short, because part of a checkpoint proves nothing.
    found[0].overflow_mode = apprise.OverflowMode.SPLIT
    return found


def check_receiver() -> None:
    """Raises if CASINO_ALERT_URL is set and cannot be used. It sends nothing."""
    if settings.ALERT_URL:
        _receivers(settings.ALERT_URL)


def send_alarm(title: str, text: str) -> bool:
    return _notify(title, text, notify_type="failure")


def send_checkpoint(title: str, line: str) -> bool:
    """Sends a checkpoint with no other text, so that the message can be saved as it is.

    A service that takes files gets it as a file too, or only as a file if it is too long.
    """
    service = _receivers(settings.ALERT_URL)[0]
    if not service.attachment_support:
        return _notify(title, line)
    with TemporaryDirectory() as folder:
        file = Path(folder, CHECKPOINT_FILE)
        file.write_text(f"{line}\n")
        fits = len(title + line) < service.body_maxlen
        return _notify(title, line if fits else f"Keep {CHECKPOINT_FILE}.", attach=str(file))


def _notify(title: str, text: str, **options: str) -> bool:
    receivers = _receivers(settings.ALERT_URL)
    return bool(receivers.notify(text, title, body_format="text", **options))


log = logging.getLogger(__name__)

# A week is long enough to cover a worker that was down for days, and short enough that a newly set
# receiver is not sent all of an old site's alarms.
OLDEST_ALARM_SENT = 7 * clock.DAY
FIRST_RETRY, LONGEST_RETRY = 5 * clock.SECOND, 15 * clock.MINUTE
# An alert whose worker died while sending it is tried again after this long.
LONGEST_SENDING = 2 * clock.MINUTE


def send_due() -> None:
    _queue_alerts()
    waits = clock.not_passed(LONGEST_RETRY, clock.now(), ends=True)
    for alert in Alert.objects.exclude(due_at=None).exclude(due_at__range=waits).order_by("id"):
        _attempt(alert)


def _queue_alerts() -> None:
    """Several workers may do this at once, and the unique columns keep one row for each alert."""
    new = raised().filter(alert=None, at__gt=clock.now() - OLDEST_ALARM_SENT)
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
        return send_alarm(f"{site}: {of_incident(alarm).title}", text)
    checkpoint = stored.newest()
    return checkpoint is not None and send_checkpoint(f"{site}: {checkpoint}", checkpoint.line)
