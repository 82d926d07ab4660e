"""Tells other processes, through Redis, which tables changed.

This only makes updates arrive sooner. No command waits for it, and if a message is lost, the hub's
patrol finds the change in the database.
"""

import logging
import threading
import time
from collections.abc import Callable, Sequence

import redis

from tables.live.namespace import redis_prefix
from tables.writing.messages import WriteResult

log = logging.getLogger(__name__)

RETRY_SECONDS = 1
# Changes that follow an announcement wait this long and share the next, which spares the writer.
PAUSE_SECONDS = 0.005
LONE_PAUSE_SECONDS = 0.2  # The wait is longer while no other `casino serve` is listening.


class Relay:
    def __init__(self, url: str, origin: str = "worker", own_listeners: int = 0) -> None:
        """A listener ignores messages from its own `origin`, whose writer tells it directly."""
        self._redis = redis.Redis.from_url(
            url,
            socket_timeout=2,
            socket_connect_timeout=2,
            health_check_interval=5,
            decode_responses=True,
        )
        self._channel = f"{redis_prefix()}tables"
        self._origin = origin
        self._own_listeners = own_listeners
        self._changed: set[str] = set()
        self._ready = threading.Condition()

    def announcer(self) -> Callable[[Sequence[WriteResult]], None]:
        threading.Thread(target=self._publish, name="relay-out", daemon=True).start()
        return self._announce

    def _announce(self, results: Sequence[WriteResult]) -> None:
        changed = [result.before.id for result in results if result.before]
        if changed:
            with self._ready:
                self._changed.update(changed)
                self._ready.notify()

    def listen(self, on_change: Callable[[list[str]], object]) -> None:
        threading.Thread(target=self._hear, args=[on_change], name="relay-in", daemon=True).start()

    def _publish(self) -> None:
        while True:
            with self._ready:
                self._ready.wait_for(lambda: self._changed)
                tables, self._changed = self._changed, set()
            try:
                heard = self._redis.publish(self._channel, " ".join([self._origin, *tables]))
                time.sleep(LONE_PAUSE_SECONDS if heard == self._own_listeners else PAUSE_SECONDS)
            except redis.RedisError as error:
                log.warning("Redis is unavailable, so live updates are slower: %s", error)
                time.sleep(RETRY_SECONDS)

    def _hear(self, on_change: Callable[[list[str]], object]) -> None:
        while True:
            try:
                with self._redis.pubsub(ignore_subscribe_messages=True) as subscription:
                    subscription.subscribe(self._channel)
                    while True:
                        if message := subscription.get_message(timeout=1):
                            origin, *tables = message["data"].split()
                            if origin != self._origin:
                                on_change(tables)
            except redis.RedisError:
                time.sleep(RETRY_SECONDS)
