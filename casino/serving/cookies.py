"""Translates between the cookies that a browser holds and the plain ones that Django's code uses.

Each site's cookies have names of their own, so that two sites on one host do not clash. In the
console, the session's cookie is the console's own. In a frame on another site, every cookie is
partitioned.
"""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import patch_vary_headers

from casino.serving.sessions import CONSOLE
from tables.api import cookies

# Only the request that opens a frame says that it comes from another site. This cookie, which is
# partitioned like the others, says so for every later request from inside the frame.
_IN_FRAME = "in_frame"
_IN_FRAME_SECONDS = 400 * 86_400


class CookiesMiddleware:
    """This must come before all middleware that reads or sets a cookie."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        cookies.use_plain_names(request)
        if request.path_info.startswith(CONSOLE):
            response = self._with_console_session(request)
        else:
            response = self.get_response(request)
            if settings.ALLOWED_ORIGINS:
                _partition_in_frame(request, response)
        _use_own_names(request, response)
        return response

    def _with_console_session(self, request: HttpRequest) -> HttpResponseBase:
        session, console = settings.SESSION_COOKIE_NAME, settings.CONSOLE_COOKIE_NAME
        request.COOKIES.pop(session, None)
        if key := request.COOKIES.get(console):
            request.COOKIES[session] = key
        response = self.get_response(request)
        if session in response.cookies:
            _copy(response, session, console)
            del response.cookies[session]
        return response


def _partition_in_frame(request: HttpRequest, response: HttpResponseBase) -> None:
    """Keeps a player signed in inside a frame on another site.

    Browsers refuse ordinary cookies there. They do accept partitioned ones, which they keep apart
    for each framing site and send nowhere else.
    """
    sent = request.headers
    if sent.get("Sec-Fetch-Dest") == "iframe" and sent.get("Sec-Fetch-Site") == "cross-site":
        response.set_cookie(_IN_FRAME, "1", max_age=_IN_FRAME_SECONDS, httponly=True)
    elif _IN_FRAME not in request.COOKIES:
        return
    for cookie in response.cookies.values():
        cookie["secure"] = True
        # Python's cookies have no Partitioned attribute before 3.14.
        cookie["samesite"] = "None; Partitioned"


def _use_own_names(request: HttpRequest, response: HttpResponseBase) -> None:
    for name, cookie in list(response.cookies.items()):
        patch_vary_headers(response, ["Cookie"])
        # Our cookie is deleted only if the browser sent it. A deletion caused by another site's
        # cookie could arrive just after a sign-in, and undo it.
        if cookie.value or cookies.has_own(request, name):
            _copy(response, name, cookies.own_name(name))
        if not _keeps_plain_name_too(request, name):
            del response.cookies[name]


def _copy(response: HttpResponseBase, name: str, new_name: str) -> None:
    cookie = response.cookies[name].copy()
    cookie.set(new_name, cookie.value, cookie.coded_value)
    response.cookies[new_name] = cookie


def _keeps_plain_name_too(request: HttpRequest, name: str) -> bool:
    """Whether to set the plain name as well: programs look for the session and CSRF token by it."""
    if name != settings.SESSION_COOKIE_NAME:
        return name == settings.CSRF_COOKIE_NAME
    # The plain cookie is overwritten only if it is ours. Another site's session in it may be a
    # guest's only way back to their chips.
    sent = cookies.as_sent(request)
    if name not in sent:
        return True
    if own := sent.get(cookies.own_name(name)):
        return own == sent[name]
    return getattr(request.session, "stored_until", None) is not None
