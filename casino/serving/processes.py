"""The processes of `casino serve`, and the links between them.

A play process takes every connection, and passes requests for Django to its pages process or its
downloads process. `--workers` repeats these three. Every process has a link to the writer, of which
there is only one, so that batches stay large.
"""

import asyncio
import os
import secrets
import socket
from collections.abc import Awaitable, Callable

from django.conf import settings
from django.db import connection
from uvicorn import Config

import casino.celery  # noqa: F401  Tasks that a page sends need the app.
from casino.serving import metrics, pages, static, supervisor, web, workers
from casino.serving.site import PlayLinks, Site
from casino.serving.supervisor import Part
from ledger.processes import allow_many_sockets, lower_priority
from tables.live.relay import Relay
from tables.writing import committing, writer
from tables.writing.writer_link import WriterLink
from tables.writing.writer_process import Writer


def run(listener: socket.socket, play_processes: int) -> None:
    allow_many_sockets()
    pages.django_handler()  # Loading Django before the fork spares each process that work.
    static.digest()
    connection.close()  # Forked processes must not share a database connection.
    origin = secrets.token_hex(8)
    parts: list[Part] = []
    writers_ends: list[tuple[str, socket.socket]] = []

    def add(name: str, *arguments: object, group: int | None = None) -> None:
        if name != "writer":
            to_writer, theirs = socket.socketpair()
            writers_ends.append((name, theirs))
            arguments = (to_writer, *arguments)
        parts.append(Part(name, f"{__name__}.run_{name}", arguments, name == "play", group))

    for group in range(play_processes):
        to_pages, from_play = socket.socketpair()
        add("pages", from_play, group=group)
        to_downloads, from_play = socket.socketpair()
        add("downloads", from_play, group=group)
        add("play", to_pages, to_downloads, listener, origin, group=group)
    if not settings.REDIS_URL:
        add("celery")
    add("writer", writers_ends, play_processes, origin)
    supervisor.run(parts)


def run_play(
    to_writer: socket.socket,
    to_pages: socket.socket,
    to_downloads: socket.socket,
    listener: socket.socket,
    origin: str,
) -> None:
    web.run(Site(PlayLinks(to_writer, to_pages, to_downloads), origin), listener)


def run_writer(ends: list[tuple[str, socket.socket]], play_processes: int, origin: str) -> None:
    counts = metrics.Counts()
    committing.listeners.append(counts.count)
    if settings.REDIS_URL:
        committing.listeners.append(Relay(settings.REDIS_URL, origin, play_processes).announcer())
    Writer(ends, counts.render).run()


def run_pages(to_writer: socket.socket, from_play: socket.socket) -> None:
    async def start() -> None:
        await pages.Pages().connect(from_play)

    _run_linked(to_writer, start)


def run_downloads(to_writer: socket.socket, from_play: socket.socket) -> None:
    lower_priority(os.getpid())  # A download would otherwise keep a core from play for minutes.
    run_pages(to_writer, from_play)


def run_celery(to_writer: socket.socket) -> None:
    async def start() -> None:
        workers.start()

    _run_linked(to_writer, start)


def _run_linked(to_writer: socket.socket, start: Callable[[], Awaitable[None]]) -> None:
    """Links this process to the writer, starts its work, and keeps its event loop running."""

    async def main() -> None:
        writer.running = await WriterLink().connect(to_writer)
        await start()
        await asyncio.Event().wait()

    with asyncio.Runner(loop_factory=Config("", log_config=None).get_loop_factory()) as runner:
        runner.run(main())
