"""Reads the addresses of other servers. They hold passwords, so no error here quotes one."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import environ
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from casino.settings import environment

_HOW_TO_ESCAPE = (
    "In a password or an option, write % as %25, @ as %40, / as %2F, ? as %3F and # as %23."
)
# The password runs to the last @, so that it may hold any character. An @ that follows
# "?name=" could as well belong to an option, so such an address does not match.
_ADDRESS = re.compile(
    r"(?!.*\?\w+=.*@)(?P<scheme>[\w+]+)://((?P<user>[^:/]*)(:(?P<password>.*))?@)?(?P<place>[^@]*)"
)
_REDIS_FILE_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")


def postgresql() -> dict[str, Any]:
    """DATABASE_URL, as an entry of Django's DATABASES."""
    with _reading("DATABASE_URL", "postgresql://user:password@host:5432/name") as url:
        if not url.startswith(("postgres://", "postgresql://")):
            raise ValueError
        database: dict[str, Any] = environ.Env.db_url_config(url)  # type: ignore[no-untyped-call]
        if not database["NAME"] and "service" not in database.get("OPTIONS", {}):
            raise ValueError
        return database


def mail() -> dict[str, Any]:
    """EMAIL_URL, as Django's EMAIL_ settings."""
    with _reading("EMAIL_URL", "smtp+tls://user:password@mail.example.org:587") as url:
        return dict(environ.Env.email_url_config(url or "dummymail://"))  # type: ignore[no-untyped-call]


def mail_is_on() -> bool:
    return not settings.EMAIL_BACKEND.endswith(".dummy.EmailBackend")


def redis_url() -> str:
    """REDIS_URL, in a form that redis-py is known to accept."""
    example = "redis://:password@host:6379/0, or rediss://host:6379/0?ssl_ca_certs=FILE"
    with _reading("REDIS_URL", example) as url:
        if not url:
            return ""
        # Only a site with Redis pays for this import, which is a sixth of a command's start.
        import redis

        number = urlsplit(url).path.strip("/") or "0"  # redis-py would take any other text as 0.
        if not (url.startswith(("redis://", "rediss://")) and number.isdecimal()):
            raise ValueError
        # Celery's manual writes CERT_REQUIRED where redis-py wants "required".
        url = re.sub(r"(?<=ssl_cert_reqs=)(?:CERT_)?(\w+)", lambda word: word[1].lower(), url)
        try:
            pool = redis.ConnectionPool.from_url(url)
            pool.make_connection()  # This checks the options, and does not connect.
        except redis.RedisError:
            raise ValueError from None
    for option in _REDIS_FILE_OPTIONS:
        if (path := pool.connection_kwargs.get(option)) and not Path(path).is_file():
            raise ImproperlyConfigured(f"REDIS_URL's {option} must name a file, not {path!r}")
    return url


@contextmanager
def _reading(name: str, example: str) -> Iterator[str]:
    """Yields the variable as a strict URL. Hides a parser's error, which may quote a password."""
    try:
        text = environment.text(name)
        yield text and _strict(text)
    except (ImproperlyConfigured, ValueError, TypeError):
        raise ImproperlyConfigured(f"{name} must be like {example}\n{_HOW_TO_ESCAPE}") from None


def _strict(text: str) -> str:
    address = _ADDRESS.fullmatch(text)
    if not address:
        raise ValueError
    given = [part for part in address.group("user", "password") if part is not None]
    credentials = ":".join(map(_escaped, given)) + "@" if given else ""
    return f"{address['scheme'].lower()}://{credentials}{address['place']}"


def _escaped(pasted: str) -> str:
    """Percent-escapes a user name or password, whether or not it was escaped already."""
    plain = pasted
    # If it does not decode as UTF-8, its % signs were not meant as escapes.
    with suppress(UnicodeDecodeError):
        plain = unquote(pasted, errors="strict")
    if plain != pasted and re.search("[/?#]", pasted):
        # The text is only partly escaped, so its % signs could be meant either way.
        raise ValueError
    return quote(plain, safe="")
