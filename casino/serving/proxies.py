"""Restores the port that a proxy drops, and explains a proxy that is set up wrongly."""

import logging
from functools import lru_cache
from urllib.parse import urlsplit

from django.conf import settings
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import Scope

log = logging.getLogger(__name__)

_SIGNS_OF_A_PROXY = ("x-forwarded-for", "x-forwarded-proto", "x-real-ip", "forwarded")


def restore_port(scope: Scope) -> None:
    """Adds the public port to Host, from which links are built. nginx's `$host` leaves it out."""
    public = urlsplit(settings.PUBLIC_URL)
    if public.port not in (None, 443):
        headers = MutableHeaders(scope=scope)
        if headers.get("host", "").lower() == public.netloc.rpartition(":")[0]:
            headers["host"] = public.netloc


def misconfiguration(scope: Scope) -> str | None:
    """Says what is wrong with the proxy, if a redirect to HTTPS would loop for ever."""
    if not settings.PUBLIC_URL or scope["scheme"] == "https":
        return None
    headers = Headers(scope=scope)
    protocol = headers.get("x-forwarded-proto")
    if protocol == "http" or not any(name in headers for name in _SIGNS_OF_A_PROXY):
        return None  # The visitor really came by plain HTTP.
    if protocol == "https":
        _log_once(f"Add {scope['client'][0]} to CASINO_PROXIES, if that is your proxy's address.")
        return "The proxy in front of this site is not in CASINO_PROXIES. The log has its address."
    problem = "The proxy must send `X-Forwarded-Proto: https`, and be in CASINO_PROXIES."
    _log_once(problem)
    return problem


@lru_cache(maxsize=64)
def _log_once(advice: str) -> None:
    log.error("A forwarded request was refused. %s", advice)
