"""Gives cookies names of this site's own, so that two sites on one host do not clash."""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import patch_vary_headers

from tables.api import cookies


class OwnCookiesMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        cookies.use_plain_names(request)
        response = self.get_response(request)
        for name, cookie in list(response.cookies.items()):
            patch_vary_headers(response, ["Cookie"])
            # Delete our cookie only if the browser sent it. A deletion caused by another site's
            # cookie could arrive just after a sign-in, and undo it.
            if cookie.value or cookies.has_own(request, name):
                own = cookie.copy()
                own.set(cookies.own_name(name), cookie.value, cookie.coded_value)
                response.cookies[own.key] = own
            if not _keeps_plain_name_too(request, name):
                del response.cookies[name]
        return response


def _keeps_plain_name_too(request: HttpRequest, name: str) -> bool:
    """Whether to set the plain name as well: programs look for the session and CSRF token by it."""
    if name != settings.SESSION_COOKIE_NAME:
        return name == settings.CSRF_COOKIE_NAME
    # Another site's session under that name may be a guest's only way back to their chips.
    sent = cookies.as_sent(request)
    if name not in sent:
        return True
    if own := sent.get(cookies.own_name(name)):
        return own == sent[name]
    return getattr(request.session, "stored_until", None) is not None
