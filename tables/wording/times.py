"""Moments and lengths of time, in the active language."""

from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import ngettext

from ledger import clock


def moment(at: int) -> str:
    """A date and time. It names the site's time zone, which may not be the reader's."""
    return date_format(localtime(clock.to_datetime(at)), "j F Y, H:i T")


def duration(seconds: int) -> str:
    if seconds % 60:
        return ngettext("%(count)s second", "%(count)s seconds", seconds) % {"count": seconds}
    minutes = seconds // 60
    return ngettext("%(count)s minute", "%(count)s minutes", minutes) % {"count": minutes}
