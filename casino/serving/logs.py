"""Keeps secrets out of the log, even when they are in a failed request's address."""

import logging
import os
import re
import sys
import threading
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from django.conf import settings

from ledger import keys

# Seeds, keys and API tokens are long runs of hex; a password reset's address ends in one too.
_HEX = r"[0-9a-fA-F]{32,}"
_PASSWORD_IN_URL = r"(?P<before>://[^\s:/]*:)\S+(?=@)"
# Another product's id for a player is erased with the account, so no log may hold it.
_OUTSIDE_ID = r"(?<=/operator/players/).+?(?=/sessions$|/transfers$|$)"
_ROOM_LINK = r"(?<=[?&]watch=)\w+|(?<=[?&]invite=)\w+"


class HideSecrets(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        known = [rf"(?<!\w){re.escape(secret)}(?!\w)" for secret in _configured_secrets()]
        patterns = [*known, _OUTSIDE_ID, _ROOM_LINK, _HEX, _PASSWORD_IN_URL]
        self._secret = re.compile("|".join(patterns), re.M)

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self._hide(record.getMessage()), None
        if record.exc_info:
            record.exc_text = self._hide(logging.Formatter().formatException(record.exc_info))
        return True

    def _hide(self, text: str) -> str:
        return self._secret.sub(r"\g<before>[hidden]", text)


def log_crashes() -> None:
    """Logs uncaught exceptions, which Python would otherwise print without hiding secrets."""

    def log(error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            logging.critical("%s crashed", threading.current_thread().name, exc_info=error)

    sys.excepthook = lambda _kind, error, _trace: log(error)
    threading.excepthook = lambda crash: log(crash.exc_value)


def _configured_secrets() -> list[str]:
    """The longest comes first, since one secret may be the start of another."""
    database: dict[str, Any] = settings.DATABASES["default"]
    found = [
        database.get("PASSWORD"),
        database["OPTIONS"].get("password"),
        unquote(urlsplit(settings.REDIS_URL).password or ""),
        settings.EMAIL_HOST_PASSWORD,
        settings.METRICS_TOKEN,
        settings.ALERT_URL,
        os.environ.get(keys.variable_for("secret"), "").strip(),  # `_HEX` hides the other keys.
    ]
    plain = [str(secret) for secret in found if secret]
    return sorted({*plain, *(quote(secret, safe="") for secret in plain)}, key=len, reverse=True)
