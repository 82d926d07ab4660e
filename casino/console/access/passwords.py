"""Gives a member of staff a fresh start."""

import secrets

from django_otp.plugins.otp_totp.models import TOTPDevice

from casino.accounts.access import lockout, sign_ins
from ledger.models import Player


def let_back_in(member: Player) -> str:
    """Returns a new password. Their sessions end, and the second factor is enrolled afresh."""
    password = secrets.token_urlsafe(15)
    member.set_password(password)
    member.save()
    TOTPDevice.objects.filter(user=member).delete()
    sign_ins.end_all(member)
    lockout.clear(member)
    return password
