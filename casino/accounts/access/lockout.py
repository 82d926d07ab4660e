"""What django-axes needs to know of names."""

from collections.abc import Mapping

from axes.utils import reset
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from casino.accounts.access import names
from ledger.models import Player


def attempted_name(request: HttpRequest, credentials: Mapping[str, str | None] | None) -> str:
    """Every spelling that reaches one account counts against that account."""
    typed = ((credentials or request.POST).get("username") or "").replace("\0", "")
    if player := names.holder(typed):
        return player.username.lower()
    # What is no one's name may be a password, typed in the wrong box.
    return salted_hmac(__name__, names.outline(typed), algorithm="sha256").hexdigest()


def clear(player: Player) -> None:
    reset(username=player.username.lower())
