"""Chooses a request's language as Django does, but with a default that can change at any time."""

from collections.abc import Callable
from contextlib import suppress

from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import get_supported_language_variant
from django.utils.translation.trans_real import parse_accept_lang_header

# `casino/apps.py` sets this function, since this package may not import the site's settings.
default: Callable[[], str] | None = None


def language_of(request: HttpRequest) -> str:
    accepted = parse_accept_lang_header(request.META.get("HTTP_ACCEPT_LANGUAGE", ""))
    chosen = request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, "")
    for code in [chosen, *(code for code, _quality in accepted)]:
        with suppress(LookupError):
            return get_supported_language_variant(code)
    return default() if default else settings.LANGUAGE_CODE
