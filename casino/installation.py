"""Brings a new or upgraded site to the point where it can deal."""

from functools import cache
from typing import IO

from django.conf import settings
from django.core.files import locks
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from casino.management.requirements import check_database
from ledger.models import Event
from tables import dealing, models, operating
from tables.blackjack.rules import Rules
from tables.streams.casino import CASINO
from tables.streams.game import game_stream
from tables.streams.table import table_stream

SHIPPED_GAMES = {
    "classic": Rules(),
    "a-la-lettre": Rules(insurance_stake="3/2", peek="ace"),
    "vegas": Rules(hit_soft_17=True, max_hands=4, surrender=True),
}
RESTORING = "restoring"
_REASON = "Shipped with the site"


class NotReadyError(Exception):
    pass


def prepare_database(*, check_key: bool) -> None:
    """Migrates the embedded database. PostgreSQL may be shared, so its operator does that."""
    check_database()
    if connection.vendor == "sqlite":
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (settings.DATA_DIR / "migrate.lock").open("w") as guard:
            locks.lock(guard, locks.LOCK_EX)
            if not _is_ready():
                call_command("migrate", verbosity=0, skip_checks=True)
    elif not _is_ready():
        raise NotReadyError("The database is not up to date. Run `casino migrate` first.")
    if check_key:
        floor = models.Floor.objects.first()
        if floor is None:
            raise NotReadyError("The projections are missing. Run `casino rebuild` first.")
        dealing.dealer_for(floor.key)


@cache
def claim_data_folder(*, alone: bool) -> IO[str]:
    """Held until the process ends. Servers share the folder; a restore needs it to itself."""
    settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    claim: IO[str] = (settings.DATA_DIR / "site.lock").open("w")
    if not locks.lock(claim, (locks.LOCK_EX if alone else locks.LOCK_SH) | locks.LOCK_NB):
        busy = "The site is running. Stop it first." if alone else "A restore is under way."
        raise NotReadyError(busy)
    return claim


def stock() -> None:
    """Adds whatever is missing of the dealing key, the shipped games and their tables."""
    if not _began(CASINO):
        operating.replace_key("First start")
    for name, rules in SHIPPED_GAMES.items():
        if not _began(game_stream(name)):
            operating.save_game(name, rules, None, _REASON)
        if not _began(table_stream(name)):
            operating.open_table(name, name, None, _REASON)


def _began(stream: str) -> bool:
    return Event.objects.filter(stream=stream).exists()


def _is_ready() -> bool:
    executor = MigrationExecutor(connection)
    pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
    return not pending and _began(table_stream(list(SHIPPED_GAMES)[-1]))
