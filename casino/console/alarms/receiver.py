"""The service that CASINO_ALERT_URL names. The address is a secret, so no error quotes it."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings

from ledger.refusals import bad_input

CHECKPOINT_FILE = "checkpoint.jsonl"


@cache
def _receivers(address: str) -> Any:
    import apprise  # It takes about a second to load, so only a site that sends alerts pays.

    found = apprise.Apprise()
    try:
        # With several receivers, a retry for one would repeat the alert to the others.
        usable = found.add(address) and len(found) == 1
    except Exception:
        usable = False
    if not usable:
        raise bad_input(
            "CASINO_ALERT_URL must be one address that Apprise knows, such as "
            "ntfys://host/topic, mailtos://user:password@host or, for a webhook, jsons://host/path"
        )
    found[0].overflow_mode = apprise.OverflowMode.SPLIT  # A cut checkpoint would prove nothing.
    return found


def check() -> None:
    """Raises if CASINO_ALERT_URL is set and cannot be used. It sends nothing."""
    if settings.ALERT_URL:
        _receivers(settings.ALERT_URL)


def send_alarm(title: str, text: str) -> bool:
    return _send(title, text, notify_type="failure")


def send_checkpoint(title: str, line: str) -> bool:
    """The message is the checkpoint alone, so that it can be saved as it is.

    A service that takes files gets it as a file too, or only as a file if it is too long.
    """
    service = _receivers(settings.ALERT_URL)[0]
    if not service.attachment_support:
        return _send(title, line)
    with TemporaryDirectory() as folder:
        file = Path(folder, CHECKPOINT_FILE)
        file.write_text(f"{line}\n")
        fits = len(title + line) < service.body_maxlen
        return _send(title, line if fits else f"Keep {CHECKPOINT_FILE}.", attach=str(file))


def _send(title: str, text: str, **options: str) -> bool:
    receivers = _receivers(settings.ALERT_URL)
    return bool(receivers.notify(text, title, body_format="text", **options))
