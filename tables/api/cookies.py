"""Gives each site's cookies names of their own.

Browsers send a host's cookies to all of its ports, so two sites on one host would otherwise clash.
The rest of the code uses plain names, such as `sessionid`. A browser holds `sessionid-SUFFIX`.
"""

from django.conf import settings
from django.contrib.messages.storage.cookie import CookieStorage
from django.http import HttpRequest, HttpResponseBase, parse_cookie
from django.utils.crypto import salted_hmac


def own_name(plain_name: str) -> str:
    """The name under which a browser holds one of this site's cookies.

    The suffix comes from the secret key and not the port, so a change of port signs no one out.
    """
    suffix = salted_hmac("cookie names", "", algorithm="sha256").hexdigest()[:10]
    return f"{plain_name}-{suffix}"


def as_sent(request: HttpRequest) -> dict[str, str]:
    cookies = parse_cookie(request.META.get("HTTP_COOKIE", ""))
    return {name: value for name, value in cookies.items() if value}


def has_own(request: HttpRequest, plain_name: str) -> bool:
    return own_name(plain_name) in as_sent(request)


def use_plain_names(request: HttpRequest) -> None:
    """Fills `request.COOKIES` with this site's cookies, under their plain names.

    If the site's own cookie is missing, one that was sent with the plain name is used. Programs
    send those, and so do browsers that last visited release 0.1.0. This is safe, because another
    site's session or signature is not valid here.
    """
    if sent := as_sent(request):
        suffix = own_name("")
        own = {name.removesuffix(suffix): sent[name] for name in sent if name.endswith(suffix)}
        # A messages cookie with the plain name is ignored. This site could not delete it after
        # reading it, so its messages would show on every page.
        sent.pop(CookieStorage.cookie_name, None)
        request.COOKIES = sent | own


def set_private(response: HttpResponseBase, name: str, value: str, seconds: int) -> None:
    """Sets a cookie with the session cookie's protections, so no script can read it."""
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(name, value, max_age=seconds, secure=secure, httponly=True, samesite="Lax")
