"""Sites of given sizes and ages, which are grown once and kept for the next run."""

import math
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.services import PostgreSQL, Redis
from tests.support.site import CASINO, Site
from tests.support.stacks import Stack

TWO_YEARS = 730


class Recipe(NamedTuple):
    """A site is a copy of `parent`, if any, on which `call` is then run with its scaled `size`."""

    parent: str | None
    call: str
    size: int = 0


RECIPES = {
    "empty": Recipe(None, "grow_empty()"),
    # The first two have the same play each day, and one is ten times as old as the other.
    "100k": Recipe(None, f"grow_old({{size}}, {TWO_YEARS // 10})", 100_000),
    "1m": Recipe(None, f"grow_old({{size}}, {TWO_YEARS})", 1_000_000),
    "5m": Recipe(None, f"grow_old({{size}}, {TWO_YEARS})", 5_000_000),
    "10m": Recipe(None, f"grow_old({{size}}, {TWO_YEARS})", 10_000_000),
    "wallets": Recipe(None, "open_wallets({size})", 100_000),
    "new_club": Recipe(None, "grow_club({size})", 25),
    "old_club": Recipe(None, "grow_club({size})", 500),
    "newcomer": Recipe("empty", "give_veteran({size})", 1_000),
    "regular": Recipe("newcomer", "give_veteran({size})", 10_000),
    "veteran": Recipe("newcomer", "give_veteran({size})", 100_000),
}


class Ledgers:
    def __init__(self, folder: Path, postgresql: PostgreSQL | None, scale: float = 1) -> None:
        self.folder, self.postgresql, self.scale = folder, postgresql, scale

    @contextmanager
    def copy_of(self, name: str, purpose: str = "using") -> Iterator[Stack]:
        """A throwaway copy of the named site, which has not been started.

        Two copies of one site can exist together if they have different purposes.
        """
        self.prepare(name)
        with ExitStack() as cleanup:
            redis = Redis() if self.postgresql else None
            if redis:
                cleanup.callback(redis.kill)
            site = self._clone(name, f"{purpose}_{name}", {"REDIS_URL": redis.url} if redis else {})
            cleanup.callback(self._discard, f"{purpose}_{name}")
            cleanup.callback(site.stop)
            site.run("migrate")  # A kept site may have been grown by an earlier build.
            if self.postgresql:
                # The site takes a copy for a restore, and signs staff out. Let it do so now.
                site.python("from tables.writing.unit import *\nwith unit_of_work(): pass")
            yield Stack(site, self.postgresql, redis)

    def prepare(self, name: str) -> None:
        done = self.folder / name / "grown"
        if done.exists():
            return
        parent, call, size = RECIPES[name]
        if parent:
            self.prepare(parent)
        print(f"(growing the {name} site)", file=sys.stderr, flush=True)
        site = self._clone(parent, name, {})
        growth = call.format(size=math.ceil(size * self.scale))
        imports = "from benchmarks.growing import *; from benchmarks.growing_a_club import *"
        site.python(f"{imports}; {growth}")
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
