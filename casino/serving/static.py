"""Static files, which the play process serves from memory, so that they never wait for a page.

Their addresses start with a digest of them all, so a browser may keep them for ever. They are read
once, with the digest, so an upgrade on disk cannot change what an address holds.
Another release's digest gets a 404, which is how an open page learns of an upgrade.
"""

import asyncio
import gzip
import hashlib
from functools import cache
from pathlib import Path, PurePath
from urllib.parse import quote

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse, Response
from starlette.types import Scope

from casino import __version__
from tables.live.lanes import READING_METHODS

_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
}
_FOR_EVER = "public, max-age=31536000, immutable"
_compressed: dict[str, bytes] = {}


class DigestStorage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        # A page names many files, and Django's way of joining each is slow.
        return f"{settings.STATIC_URL}{digest()}/{quote(name or '')}"


@cache
def _files() -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for finder in finders.get_finders():
        for path, storage in finder.list([]):
            if PurePath(path).suffix in _TYPES:
                found.setdefault(PurePath(path).as_posix(), Path(storage.path(path)).read_bytes())
    return found


@cache
def digest() -> str:
    """A digest of the files and the release's number. Its change tells a page of an upgrade."""
    whole = hashlib.sha256(__version__.encode())
    for name, content in sorted(_files().items()):
        whole.update(f"{name} {len(content)} ".encode() + content)
    return whole.hexdigest()[:12]


async def reply(scope: Scope) -> Response:
    """A file is also at its plain address, with no digest, where a browser must check its copy."""
    if scope["method"] not in READING_METHODS:
        return Response(status_code=405, headers={"Allow": ", ".join(READING_METHODS)})
    path = scope["path"].removeprefix(settings.STATIC_URL)
    name = path.removeprefix(f"{digest()}/")
    if name not in _files():
        # The digest may be another release's. No cache may keep this answer, since the next
        # machine behind a balancer may have the file.
        return PlainTextResponse("There is no such file.", 404, {"Cache-Control": "no-store"})
    asked = Headers(scope=scope)
    headers = {
        "Cache-Control": "no-cache" if name == path else _FOR_EVER,
        "ETag": f'W/"{digest()}"',
        "Vary": "Accept-Encoding",
        "X-Content-Type-Options": "nosniff",
    }
    if headers["ETag"] in asked.get("If-None-Match", ""):
        return Response(status_code=304, headers=headers)
    content = _files()[name]
    if "gzip" in asked.get("Accept-Encoding", ""):
        if name not in _compressed:
            _compressed[name] = await asyncio.to_thread(gzip.compress, content, 6)
        content, headers["Content-Encoding"] = _compressed[name], "gzip"
    return Response(content, headers=headers, media_type=_TYPES[PurePath(name).suffix])
