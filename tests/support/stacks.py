"""A test site with its services: embedded on SQLite, or on PostgreSQL with Redis."""

import sqlite3
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tests.support import schema
from tests.support.services import PostgreSQL, Redis, free_port, kill_tree, until
from tests.support.site import Site


@dataclass
class Stack:
    site: Site
    postgresql: PostgreSQL | None = None
    redis: Redis | None = None
    # The web processes, by port.
    web: dict[int, "subprocess.Popen[bytes]"] = field(default_factory=dict)
    workers: list["subprocess.Popen[bytes]"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return "PostgreSQL + Redis" if self.postgresql else "SQLite"

    @property
    def pids(self) -> list[int]:
        """The processes from which all of the site's, and of its services', descend."""
        services = [service.process for service in (self.postgresql, self.redis) if service]
        return [process.pid for process in (*self.site.processes, *services)]

    def query(self, statement: str) -> list[tuple[Any, ...]]:
        if self.postgresql:
            return self.postgresql.query(statement, "casino")
        file = self.site.folder / "data/casino.sqlite3"
        with closing(sqlite3.connect(file, timeout=30)) as database:
            return database.execute(statement).fetchall()

    def start(self, web: int = 1, workers: int = 1, options: Sequence[str] = ()) -> None:
        """Starts the site's processes. An embedded site has just one, whatever is asked for."""
        self.workers = [self.site.spawn("worker") for _ in range(workers if self.redis else 0)]
        self.web = {self.site.port: self.site.serve(*options)}
        for port in [free_port() for _ in range(web - 1 if self.redis else 0)]:
            self.web[port] = self.site.serve(port=port)
        until(lambda: self._workers_ready() == len(self.workers))

    def replace_worker(self) -> None:
        """Kills a worker and starts another.

        It waits until the new one runs, because a worker cannot start once the database is killed.
        """
        ready = self._workers_ready()
        kill_tree(self.workers.pop(0))
        self.workers.append(self.site.spawn("worker"))
        until(lambda: self._workers_ready() > ready)

    def _workers_ready(self) -> int:
        return self.site.log.count("The worker is running.")


@contextmanager
def stack(folder: Path, *, full: bool, make_site: Callable[..., Site] = Site) -> Iterator[Stack]:
    with ExitStack() as cleanup:
        if full:
            postgresql = schema.new_postgresql()
            cleanup.callback(postgresql.remove)
            redis = Redis()
            cleanup.callback(redis.kill)
            url = postgresql.url("casino")
            made = Stack(
                make_site(folder, DATABASE_URL=url, REDIS_URL=redis.url), postgresql, redis
            )
        else:
            made = Stack(make_site(folder))
            schema.copy_into(made.site)
        cleanup.callback(made.site.stop)
        made.site.run("migrate", "--skip-checks")
        yield made
