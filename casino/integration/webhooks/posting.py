"""One signed POST, as the Standard Webhooks specification describes it."""

import asyncio
import socket
import threading
from base64 import b64encode
from concurrent.futures import Future
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple

import aiohttp
import standardwebhooks
from yarl import URL

from casino.integration.models import Webhook
from casino.integration.webhooks import sealing
from casino.serving import outgoing
from ledger import clock

TIME_LIMIT_SECONDS = 10.0  # For the whole request, from looking up the name to the last byte.
# Many servers drop a connection after five idle seconds, and a post sent just then would fail.
_KEEP_ALIVE_SECONDS = 4
_LONGEST_ANSWER_READ = 65_536
_GONE = 410
_UNAVAILABLE = (407, _GONE, 429, 502, 503, 504)
LONGEST_HOLD = clock.DAY  # A longer Retry-After is cut to this.
_KEY_CHANGED = "The secret key has changed, so the address must be given again with --move"


class Outcome(NamedTuple):
    at: int
    problem: str = ""  # Empty if the receiver took the item. It quotes nothing but a status.
    # This is true if the receiver would have failed any item, and not just this one.
    unavailable: bool = False
    held_until: int = 0  # The receiver asks for no post before this, which may be `clock.NEVER`.


class Target:
    """A webhook's address and secrets, unsealed."""

    def __init__(self, webhook: Webhook) -> None:
        address = sealing.address_of(webhook)
        self.address = URL(address, encoded=True) if address else None
        self.proxy = outgoing.proxy_for(webhook.origin)
        self.uses_tls = any(each.startswith("https") for each in (webhook.origin, self.proxy or ""))
        self._fixed_headers = {"content-type": "application/json"}
        if self.address and (self.address.user or self.address.password):
            pair = outgoing.basic_credentials(self.address.user or "", self.address.password or "")
            self._fixed_headers["authorization"] = "Basic " + b64encode(b":".join(pair)).decode()
            self.address = self.address.with_user(None)
        self._signers = [standardwebhooks.Webhook(each) for each in sealing.secrets_of(webhook)]

    def headers(self, item_id: str, body: bytes) -> dict[str, str]:
        now = datetime.now(UTC).replace(microsecond=0)
        return self._fixed_headers | {
            "webhook-id": item_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": " ".join(each.sign(item_id, now, body) for each in self._signers),
        }


async def open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        # Each webhook bounds its own connections. A shared bound would let one starve the others.
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={"user-agent": "Vingt-et-un"},
        timeout=aiohttp.ClientTimeout(),
        auto_decompress=False,
    )


async def post(
    session: aiohttp.ClientSession, target: Target, item_id: str, body: bytes
) -> Outcome:
    if target.address is None:
        return Outcome(clock.now(), _KEY_CHANGED, unavailable=True)
    headers, status = target.headers(item_id, body), 0
    try:
        async with (
            asyncio.timeout(TIME_LIMIT_SECONDS),
            session.post(
                target.address,
                data=body,
                headers=headers,
                allow_redirects=False,
                proxy=target.proxy,
                ssl=outgoing.tls_context() if target.uses_tls else True,
            ) as answer,
        ):
            status = answer.status
            # Only the status matters. The body is read so that the connection can be used again.
            while await answer.content.readany():
                if answer.content.total_bytes > _LONGEST_ANSWER_READ:
                    break
    # The error's text may quote the secret address, so it must reach no log.
    except Exception as error:
        if not status:
            return Outcome(clock.now(), *_explain(error))
    if 200 <= status < 300:
        return Outcome(clock.now())
    now = clock.now()
    held_until = clock.NEVER if status == _GONE else _retry_after(answer, now)
    return Outcome(now, outgoing.describe_status(status), status in _UNAVAILABLE, held_until)


def _retry_after(answer: aiohttp.ClientResponse, now: int) -> int:
    """The time that the header gives, as seconds or as a date, or 0 if it gives none."""
    text = answer.headers.get("retry-after", "")
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(text)
        asked = mktime_tz(date) * clock.SECOND if date else now + int(float(text) * clock.SECOND)
        return min(asked, now + LONGEST_HOLD) if asked > now else 0
    return 0


def _explain(error: Exception) -> tuple[str, bool]:
    match error:
        case TimeoutError():
            return f"It did not answer within {TIME_LIMIT_SECONDS:g} s", False
        case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
            return "The proxy made no connection to it", True
        case aiohttp.ClientConnectorDNSError():
            return "Its name was not found", True
        case aiohttp.ClientConnectorCertificateError():
            return "Its certificate is not trusted", True
        case aiohttp.ClientSSLError():
            return "The TLS handshake failed", True
        case aiohttp.ClientConnectorError():
            return "No connection could be made", True
        case aiohttp.ClientConnectionError():
            return "It closed the connection without answering", False
        case _:
            return f"The request failed with {type(error).__name__}", False


class Loop(asyncio.SelectorEventLoop):
    async def getaddrinfo(self, host: Any, port: Any, **options: Any) -> Any:
        """Looks a name up on a daemon thread, so that a slow look-up cannot hold up Ctrl-C.

        Python waits for asyncio's own threads as it exits. The threads here are bounded, because
        aiohttp has only one look-up of each name under way.
        """
        found: Future[Any] = Future()
        found.set_running_or_notify_cancel()

        def look_up() -> None:
            try:
                found.set_result(socket.getaddrinfo(host, port, **options))
            except Exception as error:
                found.set_exception(error)

        threading.Thread(target=look_up, name="look-up", daemon=True).start()
        return await asyncio.wrap_future(found)
