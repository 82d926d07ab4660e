"""Time-based codes for staff. A session names its user only once the code has been checked."""

from datetime import timedelta

from django.conf import settings
from django.contrib import auth
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django_otp import DEVICE_ID_SESSION_KEY
from django_otp.plugins.otp_totp.models import TOTPDevice

from casino.accounts.access import sign_ins
from ledger import clock
from ledger.models import Player
from ledger.prepared import Argument, Query, prepared

CODE_WAIT = 10 * clock.MINUTE
_CLOCK_WAS_WRONG = timedelta(seconds=30)  # Synchronised clocks differ by less than this.
_WAITING = "awaiting_code"


@prepared
def _confirmed_devices(member: Argument) -> Query:
    devices: Query = TOTPDevice.objects.filter(user=member, confirmed=True)
    return devices.values_list("id")


def is_enrolled(member: Player) -> bool:
    return bool(_confirmed_devices(member.pk))


def is_required(member: Player) -> bool:
    return settings.STAFF_NEED_SECOND_FACTOR or is_enrolled(member)


def await_code(request: HttpRequest, member: Player, backend: str) -> None:
    """Notes in the session that the password was right, without signing anyone in yet."""
    request.session.flush()
    until = clock.now() + CODE_WAIT
    request.session[_WAITING] = [member.pk, member.get_session_auth_hash(), backend, until]
    # Recording the half-finished sign-in lets a reset or a disabling end it too.
    sign_ins.record(request, member)
    TOTPDevice.objects.filter(user=member, confirmed=False).delete()


def waiting_member(request: HttpRequest) -> Player | None:
    if _WAITING not in request.session:
        return None
    member_id, password_mark, _, until = request.session[_WAITING]
    member = Player.objects.filter(id=member_id, is_active=True, is_staff=True).first()
    began = until - CODE_WAIT
    if member is None or clock.has_passed(CODE_WAIT, began, clock.now()):
        return None
    return member if constant_time_compare(password_mark, member.get_session_auth_hash()) else None


def device_of(member: Player) -> TOTPDevice:
    """The member's enrolled device, or else a new one that its first right code will confirm."""
    device: TOTPDevice | None = (
        TOTPDevice.objects.filter(user=member).order_by("-confirmed", "id").first()
    )
    return device or TOTPDevice.objects.create(user=member, name="Console", confirmed=False)


def accepts(device: TOTPDevice, code: str) -> bool:
    """Checks the code under a lock, so that it works once and each wrong one slows the next."""
    with transaction.atomic():
        devices = TOTPDevice.objects.filter(id=device.pk)
        # Right codes fail while the clock is ahead. The delay that those failures earned is cleared
        # here, or it would last long after the clock was corrected.
        ahead = devices.filter(throttling_failure_timestamp__gt=timezone.now() + _CLOCK_WAS_WRONG)
        ahead.update(throttling_failure_timestamp=None, throttling_failure_count=0)
        locked = devices.select_for_update().first()
        if locked is None or not locked.verify_token(code):
            return False
        devices.update(confirmed=True)
    return True


def admit(request: HttpRequest, member: Player, device: TOTPDevice) -> None:
    if waiting := request.session.pop(_WAITING, None):
        auth.login(request, member, backend=waiting[2])
    # A first code enrols the device. The member's other sessions are then ended, because a password
    # alone opened them.
    if not device.confirmed:
        sign_ins.end_others(request, member)
    request.session[DEVICE_ID_SESSION_KEY] = device.persistent_id
