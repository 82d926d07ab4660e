"""Copes with what a proxy leaves out, and says so when it is not believed."""

import logging
from functools import lru_cache
from urllib.parse import urlsplit

from django.conf import settings
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import Scope

log = logging.getLogger(__name__)

_SIGNS_OF_A_PROXY = ("x-forwarded-for", "x-forwarded-proto", "x-real-ip", "forwarded")


def restore_port(scope: Scope) -> None:
    """nginx's `$host` has no port, and share links and redirects are built from Host."""
    public = urlsplit(settings.PUBLIC_URL)
    if public.port not in (None, 443):
        headers = MutableHeaders(scope=scope)
        if headers.get("host", "").lower() == public.netloc.rpartition(":")[0]:
            headers["host"] = public.netloc


def misconfiguration(scope: Scope) -> str | None:
    """What is wrong, if a redirect to HTTPS would only bring the same request back."""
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
