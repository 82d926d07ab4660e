"""Counts how often someone has tried something in ten minutes. Each process counts for itself."""

import hashlib
import threading
import time
from ipaddress import IPv6Address, IPv6Network, ip_address

from django.core.cache import cache
from django.http import HttpRequest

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


def made(action: str, who: object) -> int:
    return _window(_key(action, who))[1]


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
