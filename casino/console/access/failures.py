"""Records failed sign-ins, on the players' pages and the console's alike."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpRequest

from casino.accounts.access import names
from casino.serving.sessions import CONSOLE
from tables.models import Incident

SIGN_IN_FAILED = "sign_in_failed"


def record(request: HttpRequest, account: int | None, what: str) -> None:
    """Stores only the account's id, since a typed name may be a password or need erasing."""
    place = "the console" if request.path_info.startswith(CONSOLE) else "the players’ site"
    address = request.META.get("REMOTE_ADDR", "an unknown address")
    subject = f"#{account}" if account else ""
    Incident.record(SIGN_IN_FAILED, subject, f"{what} at {place}, from {address}.")


def on_login_failed(
    credentials: Mapping[str, Any], request: HttpRequest | None = None, **signal: Any
) -> None:
    if request is not None:
        account = names.holder(credentials.get("username") or "")
        what = "Refused" if account else "An unknown name was tried"
        record(request, account.pk if account else None, what)
