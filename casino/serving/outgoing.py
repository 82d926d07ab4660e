"""How alerts and webhooks reach other servers: the proxy, the authorities and passwords.

Alerts go through requests, and webhooks through aiohttp. Left alone, the two libraries read
different variables and trust different authorities.
"""

import logging
import os
import re
import ssl
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import certifi

log = logging.getLogger(__name__)

_AUTHORITY_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_CERTIFICATE = re.compile("-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


@lru_cache
def proxy_for(origin: str) -> str | None:
    """The proxy that requests would choose, by `http_proxy`, `https_proxy` and `no_proxy`."""
    from requests import utils  # It is slow to load, and most processes send nothing.

    proxy = utils.select_proxy(origin, utils.get_environ_proxies(origin))
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy or None


@cache
def authorities() -> str:
    """The trusted certificates, as PEM.

    A private authority is added to the public ones, so that naming one for a webhook does not stop
    the alerts to a public service.
    """
    files = [Path(certifi.where())]
    if folder := ssl.get_default_verify_paths().capath:
        files += Path(folder).glob("*.[0-9]")
    for name in filter(os.environ.get, _AUTHORITY_VARIABLES):
        try:
            named = Path(os.environ[name])
            found = list(named.glob("*.[0-9]")) if named.is_dir() else [named]
            for file in found:
                ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file)
            files += found
        except OSError:
            log.warning("%s does not name a readable file of certificates in PEM.", name)
    system = ssl.create_default_context().get_ca_certs(binary_form=True)
    trusted = {ssl.DER_cert_to_PEM_cert(each).strip() for each in system}
    for file in files:
        with suppress(OSError):
            trusted.update(_CERTIFICATE.findall(file.read_text("latin-1")))
    return "\n".join(trusted)


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context(cadata=authorities())


def basic_credentials(user: str, password: str) -> tuple[bytes, bytes]:
    """Encodes a name and password as Latin-1, as both libraries do, or else as UTF-8."""
    try:
        return user.encode("latin-1"), password.encode("latin-1")
    except UnicodeEncodeError:
        return user.encode(), password.encode()


def describe_status(status: int) -> str:
    redirect = ", and redirects are not followed" if 300 <= status < 400 else ""
    return f"It answered {status}{redirect}"
