"""Limits how often one address may do something. Each process counts for itself."""

import hashlib
import threading
import time
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.conf import settings
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.utils.translation import gettext as _

WINDOW_SECONDS = 600
CODE = "rate_limited"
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


def count(action: str, who: object) -> None:
    """Counts one of `settings.ACCOUNT_RATES`, and raises if that was one too many."""
    key = f"{action}:{hashlib.sha256(str(who).encode()).hexdigest()}"
    # The window is timed here, because the cache's expiry goes by the wall clock, which can jump.
    # The cache still drops its least used entries when it is full.
    with _counting:
        now = time.monotonic()
        window_ends, done = cache.get(key, (now, 0))
        if now >= window_ends:
            window_ends, done = now + WINDOW_SECONDS, 0
        cache.set(key, (window_ends, done + 1), timeout=None)
    if done >= settings.ACCOUNT_RATES[action]:
        raise ValidationError(_("That was tried too often. Try again in ten minutes."), CODE)


def count_request(action: str, request: HttpRequest) -> None:
    count(action, client_address(request))
