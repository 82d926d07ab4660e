"""Gives a member of staff a fresh start."""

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
    """Slow, so call it before a transaction: on SQLite, every bet waits for one that is open."""
    text = secrets.token_urlsafe(15)
    return NewPassword(text, make_password(text))


def let_back_in(member: Player, password: NewPassword) -> None:
    """Their sessions and API tokens end, and the second factor is enrolled afresh."""
    member.password = password.hashed
    member.save()
    TOTPDevice.objects.filter(user=member).delete()
    sign_ins.end_sessions_and_tokens(member)
    lockout.clear(member)
