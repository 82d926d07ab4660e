"""Resets a member of staff's password and second factor."""

import secrets
from typing import NamedTuple

from django.contrib.auth.hashers import make_password
from django_otp.plugins.otp_totp.models import TOTPDevice

from casino.accounts.access import lockout, sign_ins
from ledger.models import Player


class NewPassword(NamedTuple):
    text: str
    hashed: str


def new_password() -> NewPassword:
    """Hashing is slow, so call this outside a transaction, which on SQLite holds up every bet."""
    text = secrets.token_urlsafe(15)
    return NewPassword(text, make_password(text))


def reset_credentials(member: Player, password: NewPassword) -> None:
    """Sets the password, ends sessions and API tokens, and clears second factor and lock-out."""
    member.password = password.hashed
    member.save()
    TOTPDevice.objects.filter(user=member).delete()
    sign_ins.end_sessions_and_tokens(member)
    lockout.clear(member)
