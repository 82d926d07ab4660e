"""A reset link for a guest, who has no password: it moves them to the browser that uses it.

Nothing is stored. The link is signed together with the guest's unusable password, which is random,
so replacing that password ends all of the guest's links.
"""

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.urls import reverse

from casino.accounts.access import sign_ins
from casino.accounts.access.reset_tokens import ResetTokens
from ledger.models import Player


class _Tokens(ResetTokens):
    key_salt = "guest link"  # With a salt of its own, such a link can never set a password.


def path_for(guest: Player) -> str:
    return reverse("guest_link", args=[guest.pk, _Tokens().make_token(guest)])


def holder(player: int, token: str) -> Player | None:
    """The guest whom the link leads to, or None if it is wrong, spent or too old."""
    guest = Player.objects.filter(pk=player, is_guest=True, is_active=True).first()
    return guest if _Tokens().check_token(guest, token) else None


@transaction.atomic
def spend(guest: Player) -> bool:
    """Signs the guest out everywhere. Of browsers that race for a link, exactly one gets True."""
    as_signed = Player.objects.filter(pk=guest.pk, password=guest.password)
    guest.password = make_password(None)
    if is_first := bool(as_signed.update(password=guest.password)):
        sign_ins.end_sessions_and_tokens(guest)
    return is_first
