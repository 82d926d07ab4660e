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

SlowWork = AbstractAsyncContextManager[None]
_Visit = Callable[[aiohttp.ClientSession, int], Coroutine[None, None, None]]


class MeasuredSite(NamedTuple):
    """The site under measurement, with what a case needs to make requests to it."""

    running: Stack
    cookies: str  # These sign in a player with a long history, and an operator.
    rounds: list[str]  # The ids of some of that player's rounds.


@contextmanager
def silent_mail_server() -> Iterator[str]:
    """Yields the address of a mail server that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"smtp://127.0.0.1:{server.getsockname()[1]}"


@asynccontextmanager
async def _at_once(target: MeasuredSite, count: int, visit: _Visit) -> AsyncIterator[None]:
    """Runs `count` visits at once. Any that has not finished when the case ends is cancelled."""
    async with client(target.running.site.port) as http, asyncio.TaskGroup() as group:
        visits = [group.create_task(visit(http, number)) for number in range(count)]
        yield
        for each in visits:
            each.cancel()


def _downloads(
    target: MeasuredSite, read: Callable[[aiohttp.ClientResponse], Awaitable[None]]
) -> SlowWork:
    async def visit(http: aiohttp.ClientSession, number: int) -> None:
        # A compressed download might fit in the system's buffers, and so would never be paused.
        headers = {"Cookie": target.cookies, "Accept-Encoding": "identity"}
        path = _DOWNLOADS[number % len(_DOWNLOADS)]
        async with http.get(path, headers=headers, allow_redirects=False) as response:
            _expect(200, response)
            await read(response)

    return _at_once(target, 12, visit)


def paused_downloads(target: MeasuredSite) -> SlowWork:
    async def read(response: aiohttp.ClientResponse) -> None:
        await asyncio.Event().wait()

    return _downloads(target, read)


def cancelled_downloads(target: MeasuredSite) -> SlowWork:
    async def read(response: aiohttp.ClientResponse) -> None:
        response.close()

    return _downloads(target, read)


def running_downloads(target: MeasuredSite) -> SlowWork:
    async def read(response: aiohttp.ClientResponse) -> None:
        while await response.content.readany():
            pass

    return _downloads(target, read)


def _forms(
    target: MeasuredSite, count: int, path: str, fill: Callable[[int], dict[str, str]]
) -> SlowWork:
    async def visit(http: aiohttp.ClientSession, number: int) -> None:
        headers = {"Cookie": f"csrftoken={_CSRF_SECRET}", "X-CSRFToken": _CSRF_SECRET}
        async with http.post(path, data=fill(number), headers=headers, allow_redirects=False) as r:
            _expect(302, r)

    return _at_once(target, count, visit)


def sign_ins(target: MeasuredSite) -> SlowWork:
    def fill(number: int) -> dict[str, str]:
        return {"username": f"forgetful{number % 12}", "password": "a long password"}

    return _forms(target, 40, "/login", fill)


def sign_ups(target: MeasuredSite) -> SlowWork:
    def fill(number: int) -> dict[str, str]:
        password = "another long password"
        return {"username": f"newcomer{number}", "password1": password, "password2": password}

    return _forms(target, 40, "/signup", fill)


def password_resets(target: MeasuredSite) -> SlowWork:
    return _forms(target, 12, "/reset", lambda number: {"email": f"{number}@example.org"})


def coach_requests(target: MeasuredSite) -> SlowWork:
    async def visit(http: aiohttp.ClientSession, number: int) -> None:
        path = f"/rounds/{target.rounds[number]}/coach"
        async with http.get(path, headers={"Cookie": target.cookies}) as response:
            _expect(200, response)

    return _at_once(target, len(target.rounds), visit)


def _expect(status: int, response: aiohttp.ClientResponse) -> None:
    """A request that was turned away would make its case look harmless."""
    if response.status != status:
        raise RuntimeError(f"{response.url.path} answered {response.status}")
