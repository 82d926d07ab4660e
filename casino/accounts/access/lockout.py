"""Fits django-axes to our names, and to a clock that can go back."""

from collections.abc import Mapping
from typing import Any

from axes.handlers.database import AxesDatabaseHandler
from axes.models import AccessAttempt
from axes.utils import reset
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from casino.accounts.access import names, spelling
from ledger.models import Player


def attempted_name(request: HttpRequest, credentials: Mapping[str, str | None] | None) -> str:
    """Every spelling that reaches one account counts against that account."""
    typed = ((credentials or request.POST).get("username") or "").replace("\0", "")
    if player := names.holder(typed):
        return player.username.lower()
    # What is no one's name may be a password, typed in the wrong box.
    return salted_hmac(__name__, spelling.outline(typed), algorithm="sha256").hexdigest()


class Handler(AxesDatabaseHandler):
    def is_locked(self, request: HttpRequest, credentials: dict[str, Any] | None = None) -> bool:
        """A failure that a wrong clock dated ahead counts from now, so its lock ends on time."""
        now = timezone.now()
        if (ahead := AccessAttempt.objects.filter(attempt_time__gt=now)).exists():
            ahead.update(attempt_time=now)
        return bool(super().is_locked(request, credentials))


def clear(player: Player) -> None:
    reset(username=player.username.lower())
