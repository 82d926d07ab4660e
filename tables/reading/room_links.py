"""A room's two secrets. They follow from the site's key, so no row or event has to hold them."""

from django.utils.crypto import constant_time_compare, salted_hmac

_LENGTH = 24  # In hex digits. It is 96 bits, and still makes a QR code that is easy to scan.


def invitation_secret(room: str, number: int) -> str:
    return _secret("invitation", f"{room}:{number}")


def watching_secret(watch_label: str) -> str:
    return _secret("watching", watch_label)


def matches(typed: str, secret: str) -> bool:
    return typed.isascii() and constant_time_compare(typed.strip().lower(), secret)


def _secret(purpose: str, label: str) -> str:
    return salted_hmac(f"room {purpose}", label, algorithm="sha256").hexdigest()[:_LENGTH]
