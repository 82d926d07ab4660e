"""Limits how often someone may try something in ten minutes. Each process counts for itself."""

import hashlib
import threading
import time
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _

CODE = "rate_limited"
WINDOW_SECONDS = 600
_counting = threading.Lock()


def client_address(request: HttpRequest) -> str | None:
    """Behind a trusted proxy, uvicorn has already put the client's address in REMOTE_ADDR."""
    try:
        address = ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        # One subscriber usually has a whole /64, so it counts as one address.
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False)[0])
    return str(address)


def allow(action: str, who: object) -> None:
    """Counts an attempt, and raises a form's error if it is one too many."""
    if count(action, who) > settings.ATTEMPT_RATES[action]:
        raise ValidationError(_("That was tried too often. Try again in ten minutes."), CODE)


def allow_address(action: str, request: HttpRequest) -> None:
    allow(action, client_address(request))


def are_used_up(action: str, who: object) -> bool:
    """Use this with `count` where only failures are counted."""
    return _window(_key(action, who))[1] >= settings.ATTEMPT_RATES[action]


def count(action: str, who: object) -> int:
    """Counts an attempt, and returns how many there have been, this one included."""
    key = _key(action, who)
    with _counting:
        ends, done = _window(key)
        cache.set(key, (ends, done + 1), timeout=None)
    return done + 1


def _key(action: str, who: object) -> str:
    return hashlib.sha256(f"{action}:{who}".encode()).hexdigest()


def _window(key: str) -> tuple[float, int]:
    # The window is timed here, because the cache's expiry goes by the wall clock, which can jump.
    # The cache still drops its least used entries when it is full.
    now = time.monotonic()
    ends, done = cache.get(key, (now, 0))
    return (ends, done) if now < ends else (now + WINDOW_SECONDS, 0)
