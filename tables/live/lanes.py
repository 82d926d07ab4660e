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
    threads: int  # Each thread keeps a database connection. docs/operate/deploy.md gives the total.
    # The most requests that may be waiting or being answered at once. Any more get a 503.
    limit: int


COMMANDS = Lane("commands", threads=3, limit=1024)
API = Lane("api", threads=4, limit=1024)
PAGES = Lane("pages", threads=5, limit=1024)
# One thread serves many downloads, since each gives it up after every piece. They have a process of
# their own, in which a second thread would only compete for the GIL.
DOWNLOADS = Lane("downloads", threads=1, limit=64)
# Hashing a password keeps a core busy, so this leaves at least one core for play.
PASSWORDS = Lane("passwords", threads=2 if (os.cpu_count() or 1) > 2 else 1, limit=128)
MAIL = Lane("mail", threads=1, limit=64)
ODDS = Lane("odds", threads=1, limit=128)
# Hints and reviews are quick, except for the few seconds in which a new game has no odds stored.
HINTS = Lane("hints", threads=1, limit=1024)

SLOW_LANES = (DOWNLOADS, PASSWORDS, MAIL, ODDS, HINTS)
LANES = (COMMANDS, API, PAGES, *SLOW_LANES)


def in_lane(lane: Lane, view: View, *, only_posts: bool = False) -> View:
    """Marks a view to run in `lane`. Any decorator around the result must use `functools.wraps`."""

    @wraps(view)
    def declared(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        return view(request, **arguments)

    vars(declared).update(lane_for_posts=lane, lane_for_reads=None if only_posts else lane)
    return declared


def posts_in_lane(lane: Lane, view: View) -> View:
    """Marks only a view's posts, for a form that is quick to show but slow to act on."""
    return in_lane(lane, view, only_posts=True)


def lane_for(method: str, path: str) -> Lane:
    reading, in_api = method in READING_METHODS, path.startswith(API_PREFIX)
    if in_api and not reading and path.endswith("/commands"):
        # Commands are recognised by their path, because resolving it would slow every bet.
        return COMMANDS
    if in_api and path.endswith(("/hint", "/review")):
        return HINTS  # `tables.api` may not import this package, so it cannot use `in_lane`.
    try:
        view = resolve(path).func
    except Resolver404:
        return PAGES  # Django answers with its 404 page.
    declared = getattr(view, "lane_for_reads" if reading else "lane_for_posts", None)
    return declared or (API if in_api else PAGES)
