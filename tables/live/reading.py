"""Database reads for the event loop, which must never wait on one itself."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import Error, close_old_connections

P = ParamSpec("P")
T = TypeVar("T")

_readers = ThreadPoolExecutor(2, thread_name_prefix="reader")


async def off_loop(read: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    def attempt() -> T:
        try:
            return read(*args, **kwargs)
        except Error:
            close_old_connections()
            raise

    return await asyncio.get_running_loop().run_in_executor(_readers, attempt)
