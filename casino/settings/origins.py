"""The other sites whose pages may call the API with a player's token, and frame players' pages."""

import re
from contextlib import suppress

from django.core.exceptions import ImproperlyConfigured

from casino.settings import environment

_ORIGIN = re.compile(r"(https?)://([\w-]+(?:\.[\w-]+)*)(?::(\d{1,5}))?/*")
_USUAL_PORTS = {"http": 80, "https": 443}


def _as_browsers_send_it(typed: str) -> str:
    if parts := _ORIGIN.fullmatch(typed.lower()):
        scheme, host, port = parts[1], parts[2], int(parts[3] or _USUAL_PORTS[parts[1]])
        with suppress(UnicodeError):
            origin = f"{scheme}://{host.encode('idna').decode()}"
            if 0 < port < 65_536:
                return origin if port == _USUAL_PORTS[scheme] else f"{origin}:{port}"
    shown = typed.rpartition("@")[2]  # What stands before an @ may be a password.
    raise ImproperlyConfigured(
        "CASINO_ALLOWED_ORIGINS takes origins such as https://club.example.org or "
        f"http://localhost:3000, with no path, user, wildcard or IPv6 address. Correct {shown!r}."
    )


_TYPED = environment.text("CASINO_ALLOWED_ORIGINS").replace(",", " ").split()
ALLOWED_ORIGINS = CORS_ALLOWED_ORIGINS = list(dict.fromkeys(map(_as_browsers_send_it, _TYPED)))

# An operator's key must never be in a browser. With no origin allowed, no address matches.
CORS_URLS_REGEX = r"/api/v1/(?!operator(/|$))" if ALLOWED_ORIGINS else r"(?!)"
CORS_ALLOW_CREDENTIALS = False
CORS_ALLOW_HEADERS = ["authorization", "content-type"]
CORS_EXPOSE_HEADERS = ["content-disposition", "retry-after"]
