"""Security settings. The defaults suit loopback, and CASINO_PUBLIC_URL turns on the strict ones."""

from functools import cache
from ipaddress import ip_network
from urllib.parse import urlsplit

from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import lazy

from casino.settings import environment, origins
from ledger import keys

# The key is made on first use, so that a command such as `verify` leaves no file behind.
SECRET_KEY = lazy(cache(lambda: keys.read_or_create(environment.data_dir(), "secret")), str)()

PUBLIC_URL = environment.text("CASINO_PUBLIC_URL").rstrip("/").lower()
PROXIES = environment.text("CASINO_PROXIES").replace(",", " ").split()
METRICS_TOKEN = environment.text("CASINO_METRICS_TOKEN")
LAN_ADDRESSES = environment.text("CASINO_LAN_ADDRESSES").split()  # Set by `serve --lan`.
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", *LAN_ADDRESSES]

for _proxy in [] if PROXIES == ["*"] else PROXIES:
    try:
        ip_network(_proxy)
    # uvicorn would accept a bad address in silence, and then never match a proxy.
    except ValueError as _error:
        _problem = f"CASINO_PROXIES takes addresses and networks such as 10.0.0.0/8: {_error}"
        raise ImproperlyConfigured(_problem) from _error

if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    if _public.scheme != "https" or not _public.hostname or _public.path or "@" in PUBLIC_URL:
        raise ImproperlyConfigured("CASINO_PUBLIC_URL must be like https://casino.example.org")
    ALLOWED_HOSTS = [_public.hostname]
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

STAFF_NEED_SECOND_FACTOR = bool(PUBLIC_URL)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = bool(PUBLIC_URL)
SECURE_SSL_REDIRECT = bool(PUBLIC_URL)
SECURE_HSTS_SECONDS = 365 * 86_400 if PUBLIC_URL else 0
# Django advises HSTS for subdomains, and preload. Both would bind the owner's other sites too.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
# Browsers ignore this header over plain HTTP on a LAN, and log an error about it.
SECURE_CROSS_ORIGIN_OPENER_POLICY = None if LAN_ADDRESSES else "same-origin"

CSRF_FAILURE_VIEW = "casino.accounts.resending.expired.csrf_failure"
SESSION_ENGINE = "casino.serving.sessions"
SESSION_COOKIE_AGE = 365 * 86_400  # A guest's cookie is their only way back to their chips.
CONSOLE_COOKIE_NAME = "consoleid"
CONSOLE_SESSION_SECONDS = 12 * 3600
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 1024

CONTENT_SECURITY_POLICY = {
    # The console's and the schema browser's libraries need inline code.
    "EXCLUDE_URL_PREFIXES": ["/admin/", "/api/docs"],
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        # Browsers obey this in place of X-Frame-Options, which still guards the excluded pages.
        "frame-ancestors": origins.ALLOWED_ORIGINS or [NONE],
        "object-src": [NONE],
    },
}
