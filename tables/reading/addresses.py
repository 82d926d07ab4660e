"""Addresses of this site that are meant to be opened on another device."""

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port

_THIS_MACHINE = ("127.0.0.1", "localhost", "[::1]")


def for_other_devices(request: HttpRequest, path: str) -> str:
    """Under `serve --lan` a host may browse at localhost, where a friend's phone finds nothing."""
    if not settings.LAN_ADDRESSES or is_reachable_by_others(request):
        return request.build_absolute_uri(path)
    return f"http://{settings.LAN_ADDRESSES[0]}:{request.get_port()}{path}"


def is_reachable_by_others(request: HttpRequest) -> bool:
    """Whether the address in the browser's bar would lead another device to this site."""
    return split_domain_port(request.get_host())[0] not in _THIS_MACHINE
