"""Adapts django-axes to look-alike names, and to a clock that can be set back."""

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
    """The name that a failure counts against. Every spelling of one account gives the same."""
    typed = ((credentials or request.POST).get("username") or "").replace("\0", "")
    if player := names.holder(typed):
        return player.username.lower()
    # An unknown name may be a password typed in the wrong box, so only its hash is stored.
    return salted_hmac(__name__, spelling.skeleton(typed), algorithm="sha256").hexdigest()


class Handler(AxesDatabaseHandler):
    def is_locked(self, request: HttpRequest, credentials: dict[str, Any] | None = None) -> bool:
        """Moves failures that are dated in the future to now, so that their lock ends on time."""
        now = timezone.now()
        if (ahead := AccessAttempt.objects.filter(attempt_time__gt=now)).exists():
            ahead.update(attempt_time=now)
        return bool(super().is_locked(request, credentials))

    def user_logged_in(self, sender: object, request: HttpRequest, user: Player, **_: Any) -> None:
        """A guest has no password and so no failures to clear, and guests arrive in crowds."""
        if user.has_usable_password():
            super().user_logged_in(sender, request, user)  # type: ignore[no-untyped-call]


def clear(player: Player) -> None:
    reset(username=player.username.lower())
