"""Requests that found their table or a wallet locked, kept in order for another try."""

import time
from collections import Counter
from collections.abc import Sequence

from ledger import waiting
from tables.writing.messages import Request

LIMIT_PER_TABLE = 256
LIMIT = 2048


class Backlog:
    def __init__(self) -> None:
        self._requests: list[Request] = []
        self._since: dict[int, float] = {}  # When each request began to wait, by its `id()`.
        self._retry_at = 0.0

    def seconds_to_retry(self) -> float | None:
        return max(self._retry_at - time.monotonic(), 0) if self._requests else None

    def split(self, arrivals: list[Request]) -> tuple[list[Request], list[Request]]:
        """Two batches: the requests to try again now, and the arrivals that are unrelated to them.

        An arrival that shares a table or a player with a waiting request goes behind it in the
        same batch, so that it cannot overtake.
        """
        if not self._requests:
            return [], arrivals
        tables = {request.table for request in self._requests}
        actors = {request.command.actor for request in self._requests if request.command} - {None}
        behind: list[Request] = []
        unrelated: list[Request] = []
        for request in arrivals:
            related = request.table in tables or (
                request.command is not None and request.command.actor in actors
            )
            (behind if related else unrelated).append(request)
        if not behind and time.monotonic() < self._retry_at:
            return [], unrelated
        again, self._requests = self._requests + behind, []
        return again, unrelated

    def keep(self, busy: Sequence[Request]) -> list[Request]:
        """Keeps requests for another try. Returns those that waited too long, or did not fit."""
        now, refused = time.monotonic(), []
        if busy:
            by_table = Counter(request.table for request in self._requests)
            for request in busy:
                full = by_table[request.table] >= LIMIT_PER_TABLE or len(self._requests) >= LIMIT
                if full or now - self._since.setdefault(id(request), now) > waiting.LONGEST_SECONDS:
                    refused.append(request)
                else:
                    by_table[request.table] += 1
                    self._requests.append(request)
        if len(self._since) != len(self._requests):
            self._since = {id(request): self._since[id(request)] for request in self._requests}
        if busy and self._since:
            self._retry_at = now + waiting.retry_delay(now - max(self._since.values()))
        return refused
