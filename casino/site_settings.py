"""The settings that the owner changes while the site runs, such as its name and who may join.

They are one row of the database, so backups hold them and every machine sees them. Each process
keeps its copy for a moment. `casino.console.forms.site` checks and logs every change.
"""

import time
from typing import Literal

import msgspec
from django.conf import settings
from django.core.exceptions import SynchronousOnlyOperation
from django.db import Error
from django.db.models import TextField
from django.db.models.functions import Cast

from casino.models import SiteRecord
from ledger import clock
from ledger.prepared import Query, prepared

KEPT_SECONDS = 0.25
_KEPT_IN_AN_OUTAGE_SECONDS = 5
LOGO_BYTES = 1_000_000  # With the rest of its form, this fits nginx's default limit on a body.

Joining = Literal["open", "invitation", "outside"]  # Each is stricter than the one before.


class SiteSettings(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str = "Vingt-et-un"
    joining: Joining = "open"
    language: str = "en"
    logo: str = ""  # The digest of the logo's images.
    felt: str = "#0f5a3c"
    accent: str = "#c9a45c"
    contact: str = ""
    house_rules: str = ""
    privacy: str = ""
    banner: str = ""
    banner_until: str = ""  # The banner's last day, such as 2030-12-31.

    @property
    def banner_today(self) -> str:
        has_ended = self.banner_until and self.banner_until < clock.today().isoformat()
        return "" if has_ended else self.banner


class _Copy:
    settings = SiteSettings()
    kept_until = 0.0


def read() -> SiteSettings:
    """Reads the settings from the database. Use it to decide things such as who may join."""
    [(values,)] = _stored() or [("{}",)]
    return msgspec.json.decode(values, type=SiteSettings)


@prepared
def _stored() -> Query:
    return SiteRecord.objects.values_list(Cast("values", TextField()))[:1]


def current() -> SiteSettings:
    """This process's recent copy of the settings. It is kept while the database is away."""
    if (now := time.monotonic()) >= _Copy.kept_until:
        try:
            _Copy.settings, _Copy.kept_until = read(), now + KEPT_SECONDS
        except Error:
            _Copy.kept_until = time.monotonic() + _KEPT_IN_AN_OUTAGE_SECONDS
        except SynchronousOnlyOperation:
            pass  # An event loop must not wait for the database. The next thread will ask.
    return _Copy.settings


def default_language() -> str:
    """English stands in for a language whose catalogue this machine lacks."""
    language = current().language
    return language if language in dict(settings.LANGUAGES) else settings.LANGUAGE_CODE


def forget() -> None:
    _Copy.kept_until = 0.0
