"""A room's links. Their secrets follow from the site's key, so no row or event holds them."""

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

_LENGTH = 24  # These 24 hex digits hold 96 bits, and still make a QR code that is easy to scan.


def invitation_secret(label: str) -> str:
    return _secret("invitation", label)


def watching_secret(watch_label: str) -> str:
    return _secret("watching", watch_label)


def television_secret(label: str) -> str:
    return _secret("television", label)


def invitation_path(room: str, secret: str) -> str:
    return reverse("join_room", args=[room], query={"invite": secret})


def watching_path(room: str, secret: str) -> str:
    return reverse("room_screen", args=[room], query={"watch": secret})


def matches(typed: str, secret: str) -> bool:
    return typed.isascii() and constant_time_compare(typed.strip().lower(), secret)


def _secret(purpose: str, label: str) -> str:
    return salted_hmac(f"room {purpose}", label, algorithm="sha256").hexdigest()[:_LENGTH]


_THIS_MACHINE = ("127.0.0.1", "localhost", "[::1]")


def for_other_devices(request: HttpRequest, path: str) -> str:
    """The link at an address that other devices can reach.

    Under `serve --lan` a host may browse at localhost, where a friend's phone finds nothing.
    """
    domain, port = split_domain_port(request.get_host())
    if settings.LAN_ADDRESSES and domain in _THIS_MACHINE:
        return f"http://{settings.LAN_ADDRESSES[0]}:{port or 80}{path}"
    return request.build_absolute_uri(path)


def serves_only_this_machine() -> bool:
    return not (settings.LAN_ADDRESSES or settings.PUBLIC_URL)
