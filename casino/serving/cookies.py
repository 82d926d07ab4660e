"""Translates between the cookies that a browser holds and the plain ones that Django's code uses.

Each site's cookies have names of their own, so that two sites on one host do not clash. In the
console, the session's cookie is the console's own. In a frame on another site, every cookie is
partitioned.
"""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.cache import patch_vary_headers

from casino.serving.sessions import CONSOLE
from tables.api import cookies

# Only the request that opens a frame says that it comes from another site. This cookie, which is
# partitioned like the others, says so for every later request from inside the frame.
_IN_FRAME = "in_frame"
_IN_FRAME_SECONDS = 400 * 86_400
# `_try_a_cookie` sets a cookie of this name, and adds a query field of the same name.
_TRIAL = "cookie_trial"


class CookiesMiddleware:
    """This must come before all middleware that reads or sets a cookie."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        cookies.use_plain_names(request)
        if request.path_info.startswith(CONSOLE):
            response = self._with_console_session(request)
        elif settings.ALLOWED_ORIGINS and _may_be_in_a_nested_frame(request):
            response = _try_a_cookie(request)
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


def is_for_a_frame(request: HttpRequest) -> bool:
    return request.headers.get("Sec-Fetch-Dest") == "iframe"


def _may_be_in_a_nested_frame(request: HttpRequest) -> bool:
    """Whether a page of the same site opens a frame, and no cookie yet shows which kind works.

    That page may itself be in another site's frame. `Sec-Fetch-Site` does not say so, because it
    describes only the page that asked.
    """
    is_near = request.headers.get("Sec-Fetch-Site") in ("same-site", "same-origin")
    is_known = any(
        cookies.has_own(request, each) for each in (settings.CSRF_COOKIE_NAME, _IN_FRAME)
    )
    is_opening = request.method == "GET" and is_for_a_frame(request)
    return is_opening and is_near and not is_known and _TRIAL not in request.GET


def _try_a_cookie(request: HttpRequest) -> HttpResponseBase:
    """Sends the browser back to the same page with an ordinary cookie, to see if it keeps it."""
    query = request.GET.copy()
    query[_TRIAL] = "1"
    response = HttpResponseRedirect(f"?{query.urlencode()}")
    response.set_cookie(_TRIAL, "1", httponly=True, samesite="Lax")
    return response


def _refuses_ordinary_cookies(request: HttpRequest) -> bool:
    came_back = any(cookies.has_own(request, each) for each in (_TRIAL, settings.CSRF_COOKIE_NAME))
    failed_trial = _TRIAL in request.GET and not came_back
    return failed_trial or request.headers.get("Sec-Fetch-Site") == "cross-site"


def _partition_in_frame(request: HttpRequest, response: HttpResponseBase) -> None:
    """Keeps a player signed in inside a frame on another site.

    Browsers refuse ordinary cookies there. They do accept partitioned ones, which they keep apart
    for each framing site and send nowhere else.
    """
    if is_for_a_frame(request) and _refuses_ordinary_cookies(request):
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
