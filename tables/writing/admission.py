"""The checks on a player's command that need no database, shared by REST and the socket."""

import time
from functools import lru_cache

import msgspec
from django.conf import settings

from ledger.refusals import RefusedError, bad_input, gettext_noop
from tables.blackjack.commands import Command, parse_command
from tables.writing.messages import RATE_LIMITED

COMMAND_BYTES = 4096


class _Bucket:
    """A token bucket that allows one second's worth of commands at once, and refills steadily."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._level = float(rate)
        self._filled_at = time.monotonic()

    def take(self) -> bool:
        now = time.monotonic()
        self._level = min(self._rate, self._level + (now - self._filled_at) * self._rate)
        self._filled_at = now
        if self._level < 1:
            return False
        self._level -= 1
        return True


# The buckets are in this process's memory, so that a bet never has to wait for Redis.
@lru_cache(maxsize=50_000)
def _bucket(player: int, rate: int) -> _Bucket:
    return _Bucket(rate)


def admit(text: bytes | str, player: int) -> Command:
    if len(text) > COMMAND_BYTES:
        raise bad_input(gettext_noop("a command is at most %(bytes)s bytes"), bytes=COMMAND_BYTES)
    command = parse_command(text, player)
    enforce_rate_limit(player)
    return command


def enforce_rate_limit(player: int) -> None:
    if not is_within_rate(player, settings.COMMAND_RATE):
        raise RefusedError(RATE_LIMITED)


def is_within_rate(caller: int, per_second: int) -> bool:
    """Counts one call by a player or a key."""
    return _bucket(caller, per_second).take()


class _OnlyId(msgspec.Struct):
    id: str


def command_id_in(text: bytes | str) -> str | None:
    """The id of a command that was not admitted, so that its refusal can still name it."""
    try:
        return msgspec.json.decode(text[:COMMAND_BYTES], type=_OnlyId).id
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None
