"""Database reads for the event loop, which must never wait on one itself."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

from django.db import Error, close_old_connections

Ts = TypeVarTuple("Ts")
T = TypeVar("T")

_readers = ThreadPoolExecutor(2, thread_name_prefix="reader")
_waiters = ThreadPoolExecutor(2, thread_name_prefix="waiter")


async def off_loop(read: Callable[[*Ts], T], *args: *Ts, may_wait: bool = False) -> T:
    """Runs `read` on a thread, and returns its result.

    Pass `may_wait` for work that may wait for the writer. It runs on separate threads, so that
    quick reads do not queue behind it.
    """

    def attempt() -> T:
        try:
            return read(*args)
        except Error:
            close_old_connections()
            raise

    return await asyncio.get_running_loop().run_in_executor(
        _waiters if may_wait else _readers, attempt
    )
