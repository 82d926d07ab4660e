"""The settings that the owner changes while the site runs, such as its name and who may join.

They are one row of the database, so backups hold them and every machine sees them. Each process
keeps its copy for a moment. `casino.console.forms.site` checks and logs every change.
"""

import time
from contextlib import suppress
from typing import Literal

import msgspec
from django.db import Error

from casino.models import SiteRecord

KEPT_SECONDS = 0.25

Joining = Literal["open", "invitation", "outside"]


class SiteSettings(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str = "Vingt-et-un"
    joining: Joining = "open"
    language: str = "en"


class _Copy:
    settings = SiteSettings()
    kept_until = 0.0


def read() -> SiteSettings:
    """Asks the database. Use it for a decision, such as whether someone may join."""
    values = SiteRecord.objects.values_list("values", flat=True).first()
    return msgspec.convert(values or {}, SiteSettings)


def current() -> SiteSettings:
    """This process's copy. The last one serves while the database is away, as for an error page."""
    if time.monotonic() >= _Copy.kept_until:
        with suppress(Error):
            _Copy.settings = read()
        _Copy.kept_until = time.monotonic() + KEPT_SECONDS
    return _Copy.settings


def forget() -> None:
    _Copy.kept_until = 0.0
