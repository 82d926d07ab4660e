"""The jobs and results of one audit, as two lists in Redis.

Every message is authenticated with the signing key before it is unpickled. So Redis need not be
trusted: whoever can write to it can delay an audit, but cannot forge a result or run code.
"""

import hmac
import pickle
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, cast

import redis
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.conf import settings

from casino.proof.marks.mark import checker_version
from tables.live.namespace import redis_prefix

_TIMEOUT_SECONDS = 5
_EXPIRY_SECONDS = 600  # This clears the lists of an audit whose leader was killed.
_TAG_BYTES = 32

_List = Literal["jobs", "results"]


class Job(NamedTuple):
    number: int
    work: Callable[[], Any]


class Result(NamedTuple):
    number: int
    value: Any
    machine: str


class WorkQueue:
    def __init__(self, name: str, key: Ed25519PrivateKey) -> None:
        identity = f"audit queue {name} {checker_version()}".encode()
        self._secret = hmac.digest(key.private_bytes_raw(), identity, "sha256")
        # A machine with another key or another release finds other lists, which are empty.
        self._prefix = f"{redis_prefix()}audit:{self._tag(b'lists').hex()[:32]}:"
        self._redis = redis.Redis.from_url(
            settings.REDIS_URL,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
        )

    def offer(self, job: Job) -> None:
        self._push("jobs", job)

    def take(self) -> Job | None:
        return cast(Job | None, self._pop("jobs"))

    def hand_in(self, result: Result) -> None:
        self._push("results", result)

    def collect(self) -> Result | None:
        return cast(Result | None, self._pop("results"))

    def has_jobs(self) -> bool:
        return bool(self._redis.llen(f"{self._prefix}jobs"))

    def remove(self) -> None:
        self._redis.delete(f"{self._prefix}jobs", f"{self._prefix}results")

    def _push(self, which: _List, item: object) -> None:
        body, name = pickle.dumps(item), self._prefix + which
        with self._redis.pipeline() as pipeline:
            pipeline.rpush(name, self._tag(which.encode() + body) + body)
            pipeline.expire(name, _EXPIRY_SECONDS)
            pipeline.execute()

    def _pop(self, which: _List) -> object:
        """The next item. A forged message is dropped, and counts as none."""
        message = cast(bytes, self._redis.lpop(self._prefix + which) or b"")
        tag, body = message[:_TAG_BYTES], message[_TAG_BYTES:]
        genuine = hmac.compare_digest(tag, self._tag(which.encode() + body))
        return pickle.loads(body) if genuine else None

    def _tag(self, message: bytes) -> bytes:
        return hmac.digest(self._secret, message, "sha256")
