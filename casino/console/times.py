"""The ledger's times, in the site's time zone."""

from datetime import datetime

from django.utils.timezone import get_default_timezone

from ledger import clock


def local(at: int) -> datetime:
    return clock.to_datetime(at).astimezone(get_default_timezone())


def moment_text(at: int) -> str:
    moment = local(at)
    return f"{moment.day} {moment:%b %Y, %H:%M:%S}"


def precise_text(at: int) -> str:
    return local(at).time().isoformat("milliseconds")
