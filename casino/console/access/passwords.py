"""Gives a member of staff a fresh start."""

import secrets

from django_otp.plugins.otp_totp.models import TOTPDevice

from casino.accounts.access import lockout
from ledger.models import Player


def let_back_in(member: Player) -> str:
    """Returns a new password, which ends their sessions. The second factor is enrolled afresh."""
    password = secrets.token_urlsafe(15)
    member.set_password(password)
    member.save()
    TOTPDevice.objects.filter(user=member).delete()
    lockout.clear(member)
    return password
