"""Requests that take a site long to answer, as cases for the `interference` measure."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from typing import NamedTuple

import aiohttp

from tests.support.api_client import client
from tests.support.stacks import Stack

_DOWNLOADS = ("/admin/audits/ledger.jsonl", "/statement.csv", "/account/data")
_CSRF_SECRET = "a" * 32

Going = AbstractAsyncContextManager[None]
_Visit = Callable[[aiohttp.ClientSession, int], Coroutine[None, None, None]]


class Target(NamedTuple):
    """The site under measurement."""

    running: Stack
    cookies: str  # Of a player with a long history, and of an operator.
    rounds: list[str]  # Some of that player's.


@contextmanager
def silent_mail_server() -> Iterator[str]:
    """Its address. It takes connections, and never greets them."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"smtp://127.0.0.1:{server.getsockname()[1]}"


@asynccontextmanager
async def _at_once(target: Target, count: int, visit: _Visit) -> AsyncIterator[None]:
    """Visitors who have not finished when the case ends hang up."""
    async with client(target.running.site.port) as http, asyncio.TaskGroup() as group:
        visits = [group.create_task(visit(http, number)) for number in range(count)]
        yield
        for each in visits:
            each.cancel()


def _downloads(target: Target, read: Callable[[aiohttp.ClientResponse], Awaitable[None]]) -> Going:
    async def visit(http: aiohttp.ClientSession, number: int) -> None:
        # Uncompressed, or the system's buffers could swallow the whole of a paused download.
        headers = {"Cookie": target.cookies, "Accept-Encoding": "identity"}
        path = _DOWNLOADS[number % len(_DOWNLOADS)]
        async with http.get(path, headers=headers, allow_redirects=False) as response:
            _expect(200, response)
            await read(response)

    return _at_once(target, 12, visit)


def paused_downloads(target: Target) -> Going:
    async def read(response: aiohttp.ClientResponse) -> None:
        await asyncio.Event().wait()

    return _downloads(target, read)


def cancelled_downloads(target: Target) -> Going:
    async def read(response: aiohttp.ClientResponse) -> None:
        response.close()

    return _downloads(target, read)


def running_downloads(target: Target) -> Going:
    async def read(response: aiohttp.ClientResponse) -> None:
        while await response.content.readany():
            pass

    return _downloads(target, read)


def _forms(target: Target, count: int, path: str, fill: Callable[[int], dict[str, str]]) -> Going:
    async def visit(http: aiohttp.ClientSession, number: int) -> None:
        headers = {"Cookie": f"csrftoken={_CSRF_SECRET}", "X-CSRFToken": _CSRF_SECRET}
        async with http.post(path, data=fill(number), headers=headers, allow_redirects=False) as r:
            _expect(302, r)

    return _at_once(target, count, visit)


def sign_ins(target: Target) -> Going:
    def fill(number: int) -> dict[str, str]:
        return {"username": f"forgetful{number % 12}", "password": "a long password"}

    return _forms(target, 40, "/login", fill)


def sign_ups(target: Target) -> Going:
    def fill(number: int) -> dict[str, str]:
        password = "another long password"
        return {"username": f"newcomer{number}", "password1": password, "password2": password}

    return _forms(target, 40, "/signup", fill)


def password_resets(target: Target) -> Going:
    return _forms(target, 12, "/reset", lambda number: {"email": f"{number}@example.org"})


def coach_requests(target: Target) -> Going:
    async def visit(http: aiohttp.ClientSession, number: int) -> None:
        path = f"/rounds/{target.rounds[number]}/coach"
        async with http.get(path, headers={"Cookie": target.cookies}) as response:
            _expect(200, response)

    return _at_once(target, len(target.rounds), visit)


def _expect(status: int, response: aiohttp.ClientResponse) -> None:
    """A request that was turned away would make its case look harmless."""
    if response.status != status:
        raise RuntimeError(f"{response.url.path} answered {response.status}")
