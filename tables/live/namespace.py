"""Keeps apart the tasks and announcements of different sites that share one Redis."""

from functools import cache
from hashlib import sha256

import redis
from django.conf import settings

from tables.writing.dealing import dealer


@cache
def redis_prefix() -> str:
    """The prefix of this site's keys and channels, which is the same on all of its machines."""
    identity = (
        dealer().fingerprint,
        # A copy of a site has the same key, but another database.
        str(settings.DATABASES["default"]["NAME"]),
        # Redis keeps keys apart by database number, but not channels.
        redis.ConnectionPool.from_url(settings.REDIS_URL).connection_kwargs.get("db", 0),
    )
    return f"casino:{sha256(repr(identity).encode()).hexdigest()[:16]}:"
