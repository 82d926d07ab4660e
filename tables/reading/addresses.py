"""Addresses of this site that are meant to be opened on another device."""

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port

_THIS_MACHINE = ("127.0.0.1", "localhost", "[::1]")


def for_other_devices(request: HttpRequest, path: str) -> str:
    """Under `serve --lan` a host may browse at localhost, where a friend's phone finds nothing."""
    domain, port = split_domain_port(request.get_host())
    if settings.LAN_ADDRESSES and domain in _THIS_MACHINE:
        return f"http://{settings.LAN_ADDRESSES[0]}:{port or 80}{path}"
    return request.build_absolute_uri(path)


def serves_only_this_machine() -> bool:
    return not (settings.LAN_ADDRESSES or settings.PUBLIC_URL)
