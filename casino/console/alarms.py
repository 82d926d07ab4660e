"""Finds the alarms, and sends them and a daily checkpoint to the service at CASINO_ALERT_URL.

That address is a secret, so no error quotes it. What is still to be sent is kept in the database,
so a retry survives a restart and a lost broker.
"""

import logging
import re
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse

from casino import site_settings
from casino.console.models import Alert
from casino.console.queries.event_summaries import of_incident
from casino.console.times import moment_text
from casino.proof.checkpoints import signing, stored
from casino.serving import outgoing
from ledger import clock
from ledger.refusals import bad_input
from tables.models import Incident
from tables.models.operations import ALARM_KINDS


def raised() -> QuerySet[Incident]:
    return Incident.objects.filter(kind__in=ALARM_KINDS)


def unacknowledged() -> QuerySet[Incident]:
    return raised().filter(acknowledgement=None).order_by("-id")


CHECKPOINT_FILE = "checkpoint.jsonl"
# Apprise offers files to many more services than these. But ntfy refuses them unless it is set up
# for them, and Pushover drops all but pictures and still reports success.
_KEEPS_FILES = re.compile(r"\s*(mailto|json|xml|form|discord|tgram)s?:", re.I)
_USES_BASIC_AUTHENTICATION = re.compile(r"\s*(json|xml|form|ntfy)s?:", re.I)
# Apprise's limit on a message is not always the server's. For ntfy it is nearly twice too high.
LONGEST_CHECKPOINT_TEXT = 1000
# Apprise says why it failed only in its log, which quotes the address. So the log is searched for
# these signs, and none of it is passed on.
_CAUSES = {
    "CERTIFICATE_VERIFY_FAILED": "Its certificate is not trusted",
    "ProxyError": "The proxy made no connection to it",
    r"SSLError|\[SSL": "The TLS handshake failed",
    "NameResolutionError|not known|name resolution|getaddrinfo": "Its name was not found",
    "timed out": "It did not answer in time",
    "NewConnectionError|refused|unreachable": "No connection could be made",
    "Connection aborted|unexpectedly closed": "It closed the connection without answering",
}


@cache
def _receivers(address: str) -> Any:
    # Apprise takes about a second to load, so it is imported only by a site that sends alerts.
    import apprise

    # Apprise logs a failure's cause only at this level. The settings keep its log out of ours.
    logging.getLogger("apprise").setLevel(logging.DEBUG)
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
    service = found[0]
    # A long message is split and not cut short, because part of a checkpoint proves nothing.
    service.overflow_mode = apprise.OverflowMode.SPLIT
    # A redirect turns a post into a GET without the message, whose answer would count as success.
    service.redirects = False
    if service.password and _USES_BASIC_AUTHENTICATION.match(address):
        # requests encodes the pair as Latin-1, which gives back exactly these bytes.
        pair = outgoing.basic_credentials(service.user or "", service.password)
        service.user, service.password = (each.decode("latin-1") for each in pair)
    return found


def check_receiver() -> None:
    """Raises if CASINO_ALERT_URL is set and cannot be used. It sends nothing."""
    if settings.ALERT_URL:
        _receivers(settings.ALERT_URL)


def _send_checkpoint(site: str) -> str:
    """Sends a checkpoint with no other text, so that the message can be saved as it is.

    A service that keeps files gets it as a file too, or only as a file if it is too long. Any other
    gets a short checkpoint in place of a long one.
    """
    if (checkpoint := stored.newest()) is None:
        return "There is no checkpoint to send"
    title, line = f"{site}: {checkpoint}", checkpoint.line
    longest = _receivers(settings.ALERT_URL)[0].body_maxlen
    if _KEEPS_FILES.match(settings.ALERT_URL):
        text = line if len(title + line) < longest else f"Keep {CHECKPOINT_FILE}."
        return _notify(title, text, attached=f"{line}\n")
    if len(title + line) >= min(longest, LONGEST_CHECKPOINT_TEXT):
        # If the site cannot sign, which raises an alarm of its own, the long one goes in parts.
        with suppress(signing.SigningRefusedError):
            checkpoint = signing.short_checkpoint()
    return _notify(f"{site}: {checkpoint}", checkpoint.line)


def _notify(title: str, text: str, attached: str = "", **options: str) -> str:
    """Sends a message. Returns why it did not arrive, or "" if it did."""
    receivers = _receivers(settings.ALERT_URL)
    service = receivers[0]
    with ExitStack() as cleanup:
        try:
            folder = Path(cleanup.enter_context(TemporaryDirectory()))
            if attached:
                (folder / CHECKPOINT_FILE).write_text(attached)
                options["attach"] = str(folder / CHECKPOINT_FILE)
            if service.verify_certificate:
                # Apprise hands this value to requests, which takes authorities only as a file.
                (folder / "trusted.pem").write_text(outgoing.authorities())
                service.verify_certificate = str(folder / "trusted.pem")
                cleanup.callback(setattr, service, "verify_certificate", True)
        except OSError:
            # An alarm may be about a full disk, so it goes on with the public authorities alone.
            if attached:
                return "The temporary folder has no room for the file"
        result = receivers.notify(
            text, title, body_format="text", log_level=logging.DEBUG, **options
        )
    return "" if result else _cause([entry.message for entry in result.logs()])


def _cause(logged: list[str]) -> str:
    # The log also holds the alarm's own text, which may mention any of the signs.
    errors = "\n".join(line for line in logged if re.match(r"Failed|[\w/ ]*Exception", line))
    # The first form is HTTP's, to which ntfy adds two digits, and the second is a mail server's.
    if status := re.search(r"(?:error=|Exception: (?:\{.*)?\()([1-5]\d\d)", errors):
        return outgoing.describe_status(int(status[1]))
    known = (cause for signs, cause in _CAUSES.items() if re.search(signs, errors))
    return next(known, "The service did not accept it")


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
    today = clock.today()
    if stored.newest_number() and not Alert.objects.filter(day=today).exists():
        alerts.append(Alert(day=today))
    Alert.objects.bulk_create(alerts, ignore_conflicts=True)


def _attempt(alert: Alert) -> None:
    row = Alert.objects.filter(pk=alert.pk)
    as_read = row.filter(attempts=alert.attempts, due_at=alert.due_at)
    if not as_read.update(attempts=alert.attempts + 1, due_at=clock.now() + LONGEST_SENDING):
        return  # Another worker has taken it.
    if not (problem := _send(alert)):
        row.update(due_at=None, problem="")
        return
    wait = min(FIRST_RETRY * 2**alert.attempts, LONGEST_RETRY)
    row.update(due_at=clock.now() + wait, problem=problem)
    message = "%s did not reach CASINO_ALERT_URL. %s. Retrying in %d s."
    log.warning(message, alert, problem, wait // clock.SECOND)


def _send(alert: Alert) -> str:
    site = urlsplit(settings.PUBLIC_URL).netloc or site_settings.current().name
    if alarm := alert.alarm:
        dashboard = settings.PUBLIC_URL and settings.PUBLIC_URL + reverse("admin:index")
        when = f"Raised {moment_text(alarm.at)} ({settings.TIME_ZONE})."
        text = "\n".join(filter(None, [alarm.subject, alarm.detail, when, dashboard]))
        return _notify(f"{site}: {of_incident(alarm).title}", text, notify_type="failure")
    return _send_checkpoint(site)
