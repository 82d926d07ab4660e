"""Opens the site's port, and runs uvicorn on it."""

import errno
import logging
import socket

import uvicorn
from django.conf import settings
from starlette.types import ASGIApp

from casino.serving.connections import BoundedConnection
from tables.live.frames import Frames

log = logging.getLogger(__name__)

MESSAGE_BYTES = 64 * 1024


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = (
                f"Port {port} is already in use. Stop what holds it, or choose another: --port N."
            )
            raise OSError(advice) from error
        raise


def run(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        http=BoundedConnection,
        ws=Frames,
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        # Anyone can send these headers, so they count only from a proxy that the operator named.
        proxy_headers=bool(settings.PROXIES),
        forwarded_allow_ips=settings.PROXIES,
        ws_max_size=MESSAGE_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run([listener])
