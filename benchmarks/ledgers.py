"""Sites of given sizes, each grown from a copy of the one before, and kept for the next run."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.services import PostgreSQL, Redis
from tests.support.site import CASINO, Site
from tests.support.stacks import Stack

# Each site's name, with the site that it is copied from and the call that then grows it.
RECIPES = {
    "empty": (None, "grow_to(0)"),
    "100k": ("empty", "grow_to(100_000)"),
    "1m": ("100k", "grow_to(1_000_000)"),
    "5m": ("1m", "grow_to(5_000_000)"),
    "10m": ("5m", "grow_to(10_000_000)"),
    "newcomer": ("empty", "give_veteran(1_000)"),
    "regular": ("newcomer", "give_veteran(10_000)"),
    "veteran": ("newcomer", "give_veteran(100_000)"),
}


class Ledgers:
    def __init__(self, folder: Path, postgresql: PostgreSQL | None) -> None:
        self.folder, self.postgresql = folder, postgresql

    @contextmanager
    def copy_of(self, name: str) -> Iterator[Stack]:
        """A throwaway copy of the named site, which has not been started."""
        self.prepare(name)
        with ExitStack() as cleanup:
            redis = Redis() if self.postgresql else None
            if redis:
                cleanup.callback(redis.kill)
            site = self._clone(name, f"using_{name}", {"REDIS_URL": redis.url} if redis else {})
            cleanup.callback(self._discard, f"using_{name}")
            cleanup.callback(site.stop)
            yield Stack(site, self.postgresql, redis)

    def prepare(self, name: str) -> None:
        done = self.folder / name / "grown"
        if done.exists():
            return
        parent, growth = RECIPES[name]
        if parent:
            self.prepare(parent)
        print(f"(growing the {name} site)", file=sys.stderr, flush=True)
        site = self._clone(parent, name, {})
        site.run("migrate")
        site.python(f"from benchmarks.growing import *; {growth}")
        site.run("checkpoint")  # A site that had been running would have signed one.
        if self.postgresql:
            self.postgresql.query("VACUUM ANALYZE", f"site_{name}")
        done.touch()

    def _clone(self, source: str | None, name: str, settings: dict[str, str]) -> Site:
        self._discard(name)
        if source:
            shutil.copytree(self.folder / source / "data", self.folder / name / "data")
        if self.postgresql:
            template = f"site_{source}" if source else "template1"
            # The default strategy would copy it all through the write-ahead log.
            self.postgresql.query(
                f"CREATE DATABASE site_{name} TEMPLATE {template} STRATEGY file_copy"
            )
            settings = settings | {"DATABASE_URL": self.postgresql.url(f"site_{name}")}
        os.sync()  # Otherwise the first commits would wait while the copy is written to the disk.
        return Site(self.folder / name, CASINO, **settings)

    def _discard(self, name: str) -> None:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        if self.postgresql:
            self.postgresql.query(f"DROP DATABASE IF EXISTS site_{name} WITH (FORCE)")
