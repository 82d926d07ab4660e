"""The database and Redis. Durability is never traded for speed."""

from pathlib import Path
from typing import Any

from casino.settings import addresses, environment

DATA_DIR = environment.data_dir()
REDIS_URL = addresses.redis_url()
_BACKUP_DIR = environment.text("CASINO_BACKUP_DIR")
BACKUP_DIR = Path(_BACKUP_DIR).expanduser().resolve() if _BACKUP_DIR else None
BACKUPS_KEPT = environment.whole_number("CASINO_BACKUPS_KEPT", 7)

_SQLITE_PRAGMAS = (
    # A command changes a few bytes in each of about ten pages, and SQLite writes pages whole. This
    # comes first, because only an empty file takes it.
    "page_size=1024",
    "journal_mode=WAL",
    "synchronous=FULL",
    "fullfsync=ON",  # Without it, macOS leaves a commit in the drive's cache.
    "recursive_triggers=ON",  # Without it, INSERT OR REPLACE would not fire the DELETE trigger.
    "temp_store=MEMORY",  # Without it, each many-row INSERT writes to a temporary file.
    "cache_size=-16384",
)


def _database() -> dict[str, Any]:
    if not environment.text("DATABASE_URL"):
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "cached_statements": 512,  # Enough for each size of INSERT that `ledger.sql` makes.
            "init_command": ";".join(f"PRAGMA {pragma}" for pragma in _SQLITE_PRAGMAS),
        }
        name = DATA_DIR / "casino.sqlite3"
        return {"ENGINE": "ledger.sqlite", "NAME": name, "OPTIONS": options}
    database: dict[str, Any] = addresses.postgresql() | {"ENGINE": "ledger.postgresql"}
    defaults = {"connect_timeout": 3, "tcp_user_timeout": 10_000, "prepare_threshold": 5}
    return database | {"OPTIONS": defaults | database.get("OPTIONS", {})}


DATABASES = {"default": _database() | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

# The cache holds only rooms' results and seasons' sums, which processes need not share.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}
