"""Each kind of request has its own threads and waiting limit, so it can only delay its own kind.

A slow view is given its lane where its address is declared:

    path("statement.csv", in_lane(DOWNLOADS, statement.download))
"""

import os
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponseBase
from django.urls import Resolver404, resolve

View = Callable[..., HttpResponseBase]

API_PREFIX = "/api/v1/"
READING_METHODS = ("GET", "HEAD")


class Lane(NamedTuple):
    name: str
    threads: int  # Each keeps a database connection, and docs/deploy.md gives their total.
    limit: int  # Requests in the lane at once, waiting or being answered. More get a 503.


COMMANDS = Lane("commands", threads=3, limit=1024)
API = Lane("api", threads=4, limit=1024)
PAGES = Lane("pages", threads=5, limit=1024)
# Downloads take turns, a piece each. A second thread would only compete with play for the GIL.
DOWNLOADS = Lane("downloads", threads=1, limit=64)
# A hash fills a core, and one core is always left for play.
PASSWORDS = Lane("passwords", threads=2 if (os.cpu_count() or 1) > 2 else 1, limit=128)
MAIL = Lane("mail", threads=1, limit=64)
ODDS = Lane("odds", threads=1, limit=128)

SLOW_LANES = (DOWNLOADS, PASSWORDS, MAIL, ODDS)
LANES = (COMMANDS, API, PAGES, *SLOW_LANES)


def in_lane(lane: Lane, view: View, *, only_posts: bool = False) -> View:
    """Decorators may be put around the result, as long as they use `functools.wraps`."""

    @wraps(view)
    def declared(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        return view(request, **arguments)

    vars(declared).update(lane_for_posts=lane, lane_for_reads=None if only_posts else lane)
    return declared


def posts_in_lane(lane: Lane, view: View) -> View:
    """For a form that is quick to show, and slow to act on."""
    return in_lane(lane, view, only_posts=True)


def lane_for(method: str, path: str) -> Lane:
    reading, in_api = method in READING_METHODS, path.startswith(API_PREFIX)
    if in_api and not reading and path.endswith("/commands"):
        return COMMANDS  # Without resolving the address, which would slow every bet.
    try:
        view = resolve(path).func
    except Resolver404:
        return PAGES  # A static file, or nothing.
    declared = getattr(view, "lane_for_reads" if reading else "lane_for_posts", None)
    return declared or (API if in_api else PAGES)
