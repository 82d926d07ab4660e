"""Celery's settings for its broker and its results: the site's Redis, or else memory."""

import os
from functools import cached_property
from typing import Any

from celery.backends.redis import RedisBackend
from django.conf import settings
from django.utils.functional import lazy
from kombu.transport import memory
from redis import Redis
from redis.connection import parse_url

from tables.live.namespace import redis_prefix

_REDIS_OPTIONS = {"socket_timeout": 3, "socket_connect_timeout": 3, "socket_keepalive": True}
_RESULT_EXPIRY_SECONDS = 600


class _WaitingChannel(memory.Channel):
    def _get_many(self, queues: list[str], timeout: float | None = None) -> None:
        [queue] = queues  # Each worker has only one.
        self.connection._deliver(self._queue_for(queue).get(timeout=timeout), queue)


class MemoryTransport(memory.Transport):
    """Wakes a worker as soon as it has a task. Kombu's own memory transport polls."""

    Channel = _WaitingChannel


class ResultBackend(RedisBackend):
    """Holds the results of an audit's parts. No other task keeps its result."""

    @cached_property
    def client(self) -> Redis:
        """Celery would parse the URL differently, and would not check the server's certificate."""
        return Redis.from_url(settings.REDIS_URL, **_REDIS_OPTIONS)

    def on_task_call(self, producer: object, task_id: str) -> None:
        """An audit polls for its results, so Celery need not subscribe to each one."""


def forget_celery_variables() -> None:
    """Drops CELERY_* variables, which are meant for other programs but would override settings."""
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]


def broker_settings() -> dict[str, Any]:
    if not settings.REDIS_URL:
        transport = f"{__name__}:{MemoryTransport.__name__}"
        return {"broker_url": "memory://localhost", "broker_transport": transport}
    # redis-py parses the URL, as it does for the relay. Celery would parse it differently, and
    # would not check the server's certificate.
    options = parse_url(settings.REDIS_URL)  # type: ignore[no-untyped-call]
    host = options.pop("host", "localhost")
    tls = {name: options.pop(name) for name in list(options) if name.startswith("ssl_")}
    if options.pop("connection_class", None):  # redis-py sets this only for rediss://.
        tls.setdefault("ssl_cert_reqs", "required")
    # The prefix is lazy, because the app is made before a new site has its dealing key.
    prefix = {"global_keyprefix": lazy(redis_prefix, str)()}
    # Kombu would keep a copy of each running task in Redis, to send again an hour after its worker
    # died. Every task that matters is found again in the database long before that.
    no_copies = {"ack_emulation": False}
    return {
        "broker_url": f"redis://[{host}]" if ":" in host else f"redis://{host}",
        "broker_port": options.pop("port", None),
        "broker_user": options.pop("username", None),
        "broker_password": options.pop("password", None),
        "broker_vhost": str(options.pop("db", 0)),
        "broker_use_ssl": tls,
        "broker_transport_options": _REDIS_OPTIONS | options | prefix | no_copies,
        "result_backend": f"{__name__}:{ResultBackend.__name__}",
        "result_backend_transport_options": prefix | {"retry_policy": {"max_retries": 0}},
        "result_expires": _RESULT_EXPIRY_SECONDS,
    }
