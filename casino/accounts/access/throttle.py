"""Limits how often one address may do something."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _

from tables.reading import attempts

CODE = "rate_limited"


def count(action: str, who: object) -> None:
    """Counts one of `settings.ACCOUNT_RATES`, and raises if that was one too many."""
    if attempts.count(action, who) > settings.ACCOUNT_RATES[action]:
        raise ValidationError(_("That was tried too often. Try again in ten minutes."), CODE)


def count_request(action: str, request: HttpRequest) -> None:
    count(action, attempts.client_address(request))
