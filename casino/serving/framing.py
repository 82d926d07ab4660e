"""Keeps a player signed in inside a frame on another site.

Browsers refuse ordinary cookies there. They do accept partitioned ones, which they keep apart for
each framing site and send nowhere else. Cookies that are set outside such a frame stay as they are.
"""

from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

from casino.serving.sessions import CONSOLE

# Only the request that opens the frame says that it comes from another site. This cookie, which is
# partitioned like the others, says so for every later request from inside the frame.
_IN_FRAME = "in_frame"
_IN_FRAME_SECONDS = 400 * 86_400


class FramedCookiesMiddleware:
    """It must come after OwnCookiesMiddleware, and before all that sets a cookie."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        if not settings.ALLOWED_ORIGINS:
            raise MiddlewareNotUsed
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if request.path_info.startswith(CONSOLE):
            return response
        if _opens_frame_on_another_site(request):
            response.set_cookie(_IN_FRAME, "1", max_age=_IN_FRAME_SECONDS, httponly=True)
        elif _IN_FRAME not in request.COOKIES:
            return response
        for cookie in response.cookies.values():
            cookie["secure"] = True
            # Python's cookies have no Partitioned attribute before 3.14.
            cookie["samesite"] = "None; Partitioned"
        return response


def _opens_frame_on_another_site(request: HttpRequest) -> bool:
    sent = request.headers
    return sent.get("Sec-Fetch-Dest") == "iframe" and sent.get("Sec-Fetch-Site") == "cross-site"
