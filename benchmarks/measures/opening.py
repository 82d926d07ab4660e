"""How soon a table opens: for one phone on a slow network, and for a whole party at once.

The party's phones are scripts, the host's among them. Each fetches every file that its pages name,
sends the form, and waits for its sockets' first messages. It reads each file whole, but does not
decompress it.
"""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Iterator
from statistics import median

import aiohttp
import uvloop
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.ledgers import Ledgers
from benchmarks.slow_network import ROUND_TRIP_SECONDS, SlowNetwork
from tests.support.services import program

VISITS, PHONES, READING_MS = 5, 70, 2000
_LENGTH = re.compile(rb"\r\ncontent-length: (\d+)")
_NOTE_TIMES = """new MutationObserver(() => {
  if (document.querySelector("[data-play=bet]:enabled")) window.lit ??= Date.now();
  if (document.querySelector("body[data-link=online]")) window.online ??= Date.now();
}).observe(document, { subtree: true, attributes: true });"""
_PLAY_NOW = """() => {
  document.querySelector("form[action='/play'] button").click();
  return Date.now();
}"""


def _round_trips(page: Page, start_ms: float) -> list[float]:
    """Until Bet is lit, and until the socket has answered."""
    page.wait_for_url("**/tables/*")
    page.wait_for_function("() => window.lit && window.online")
    times = page.evaluate("[lit, online]")
    return [(each - start_ms) / 1000 / ROUND_TRIP_SECONDS for each in times]


def _visit_twice(browser: Browser, network: SlowNetwork) -> list[float]:
    with browser.new_context(viewport={"width": 390, "height": 844}) as phone:
        phone.add_init_script(_NOTE_TIMES)
        page = phone.new_page()
        page.goto(network.url)
        page.wait_for_timeout(READING_MS)
        first, table = _round_trips(page, page.evaluate(_PLAY_NOW)), page.url
        page.close()
        network.hang_up()
        page = phone.new_page()
        page.wait_for_timeout(500)
        before = network.up.requests
        page.goto(table)
        later = _round_trips(page, page.evaluate("performance.timeOrigin"))
        page.wait_for_timeout(1000)  # Requests that come late count too.
        return [*first, *later, network.up.requests - before]


class _FileFetcher:
    """A connection for a page's files. aiohttp would take a quarter of the cores from the site."""

    def __init__(self, port: int, statuses: Counter[int]) -> None:
        self._port, self._statuses = port, statuses
        self._ends: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def fetch(self, addresses: set[str], headers: str) -> None:
        """Takes addresses out of the set, and reads each one's whole reply, until none is left."""
        while addresses:
            request = f"GET {addresses.pop()} HTTP/1.1\r\n{headers}\r\n"
            if self._ends is None or self._ends[0].at_eof():
                self.close()
                self._ends = await asyncio.open_connection("127.0.0.1", self._port)
            reader, writer = self._ends
            writer.write(request.encode())
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(_LENGTH.findall(head)[0]))
            self._statuses[int(head.split()[1])] += 1

    def close(self) -> None:
        if self._ends:
            self._ends[1].close()


class _Phone:
    """Asks for what a browser with an empty cache would, and for files on six connections."""

    def __init__(self, port: int, statuses: Counter[int]) -> None:
        self._host, self._statuses = f"127.0.0.1:{port}", statuses
        self._origin = f"http://{self._host}"
        # Unless the jar is "unsafe", it ignores an IP address's cookies.
        self.http = aiohttp.ClientSession(self._origin, cookie_jar=aiohttp.CookieJar(unsafe=True))
        self._fetchers = [_FileFetcher(port, statuses) for _ in range(6)]
        self.cached: set[str] = set()

    async def open(self, address: str, form: dict[str, str] | None = None) -> str:
        async with self.http.request("POST" if form else "GET", address, data=form) as reply:
            self._statuses[reply.status] += 1
            page = await reply.text()
        files = set(re.findall(r'/static/[^" ]+|/manifest.webmanifest', page)) - self.cached
        self.cached |= files
        cookies = "; ".join(f"{each.key}={each.coded_value}" for each in self.http.cookie_jar)
        headers = (
            f"Host: {self._host}\r\nAccept: */*\r\nAccept-Encoding: gzip, deflate\r\n"
            f"User-Agent: {aiohttp.http.SERVER_SOFTWARE}\r\nCookie: {cookies}\r\n"
        )
        await asyncio.gather(*[fetcher.fetch(files, headers) for fetcher in self._fetchers])
        return page

    async def close(self) -> None:
        for fetcher in self._fetchers:
            fetcher.close()
        await self.http.close()

    async def hear(self, address: str) -> None:
        async with self.http.ws_connect(address, origin=self._origin) as socket:
            await socket.receive_json()

    async def send_form(self, page: str, action: str, **typed: str) -> str:
        hidden = re.findall(r'"hidden" name="(\w+)" value="(.*?)"', await self.open(page))
        return await self.open(action, dict(hidden) | typed)

    async def join(self, room: str, invitation: str, name: str) -> None:
        await self.send_form(invitation, invitation, username=name)
        await self.hear(f"/ws/rooms/{room}")

    async def sit(self, room: str) -> None:
        async with self.http.get(f"/api/v1/rooms/{room}") as reply:
            table = (await reply.json())["table"]
        await self.open(f"/tables/{table}")
        await asyncio.gather(self.hear(f"/ws/tables/{table}"), self.hear(f"/ws/rooms/{room}"))


async def _party(port: int) -> str:
    statuses = Counter[int]()
    phones = [_Phone(port, statuses) for _ in range(PHONES)]
    host = phones[0]  # The host has one of the room's seats, and opens the invitation too.
    terms = {"username": "Host", "game": "classic", "chips": "1000", "rounds": "5"}
    page = await host.send_form("/rooms/new", "/rooms/new", **terms)
    invitation, room = re.findall(r"(/rooms/([\w-]+)/join\?invite=[\w-]+)", page)[0]
    host.cached.clear()
    statuses.clear()
    start = time.perf_counter()
    await asyncio.gather(
        *[phone.join(room, invitation, f"Friend {n}") for n, phone in enumerate(phones)]
    )
    joined = time.perf_counter() - start
    await host.send_form(f"/rooms/{room}", f"/rooms/{room}/do/start")
    await asyncio.gather(*[phone.sit(room) for phone in phones])
    seated = time.perf_counter() - start
    await asyncio.gather(*[phone.close() for phone in phones])
    return (
        f"{PHONES} phones: in the room after {joined:.1f} s, at their tables after {seated:.1f} s, "
        f"replies by status {dict(statuses)}"
    )


def of_a_table(ledgers: Ledgers) -> Iterator[str]:
    with ledgers.copy_of("empty") as running:
        running.start()
        yield uvloop.run(_party(running.site.port))
        network = SlowNetwork(running.site.port)
        chromium = program("chromium-headless-shell", "chromium-headless-shell")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium)
            visits = [_visit_twice(browser, network) for _ in range(VISITS)]
        lit, online, later_lit, later_online, requests = map(median, zip(*visits, strict=True))
        yield f"Play now: Bet is lit after {lit:.1f} round trips, the socket after {online:.1f}"
        yield (
            f"a later visit: Bet is lit after {later_lit:.1f} round trips, "
            f"the socket after {later_online:.1f}, {requests:.0f} requests"
        )
