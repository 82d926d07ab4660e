"""Opens the sites that releases stored.

Each site runs on the day it was stored, so its sessions, breaks and daily limits never run out.
"""

import os
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.promises.released.receiver import Receiver
from tests.promises.released.releases import FIRST

HERE = Path(__file__).parent
TIME_ZONE = "Europe/Paris"
# This is how release 0.2.0 knows its own database from a copy of it.
_CLAIM_THE_COPY = """
UPDATE public.tables_databaseidentity SET identity = concat_ws(' ',
    (pg_control_system()).system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8),
    (SELECT oid FROM pg_database WHERE datname = current_database()),
    'public.tables_floor'::regclass::oid)
"""


def set_date(site, moment):
    """The site's processes that start from now on have a clock that runs on from `moment`."""
    paths = [str(HERE / "backdated"), *site.environment["PYTHONPATH"].split(os.pathsep)]
    site.environment |= {
        "PYTHONPATH": os.pathsep.join(dict.fromkeys(paths)),
        "CASINO_TEST_SHIFT_SECONDS": str(int(moment.timestamp() - time.time())),
        "CASINO_TIME_ZONE": TIME_ZONE,
    }


def install_keys(site, release, database):
    """Gives the site a stored site's keys and date, and returns what its users knew."""
    site.release, site.stored_on, site.facts = release, database, release.facts(database)
    data = site.folder / "data"
    data.mkdir(mode=0o700, exist_ok=True)
    for name, key in site.facts["keys"].items():
        (data / name).write_text(key)
    set_date(site, release.reopened_at)
    site.environment["CASINO_TEST_REAL_HASHES"] = "1"  # Or signing in would replace the old ones.
    return site.facts


def load_dump(site, release):
    """Restores a stored site's database, as PostgreSQL's own tools would."""
    with psycopg.connect(site.environment["DATABASE_URL"]) as connection:
        connection.execute(release.unpacked("postgresql", "dump.sql"))
    return install_keys(site, release, "postgresql")


def install(site, release):
    """Makes an empty site the stored one of its kind, not yet upgraded."""
    if url := site.environment.get("DATABASE_URL"):
        facts = load_dump(site, release)
        if release != FIRST:
            # An upgrade keeps its database. A copy would count as a restore, which voids rounds.
            with psycopg.connect(url) as connection:
                connection.execute(_CLAIM_THE_COPY)
    else:
        facts = install_keys(site, release, "sqlite")
        (site.folder / "data/casino.sqlite3").write_bytes(release.unpacked("sqlite", "backup"))
    if "commit_notes" in facts:
        notes = site.folder / "data" / facts["commit_notes"]
        notes.parent.mkdir(parents=True)
        notes.write_bytes(release.unpacked(site.stored_on, "commit-notes"))
    return facts


@contextmanager
def serving(site, *, restored):
    """Runs a stored site, with its webhook moved to `site.receiver`.

    The move comes first, because another program may now have the port that the webhook had.
    """
    site.restored = restored
    with Receiver() as site.receiver:
        if webhook := site.facts.get("webhook"):
            site.receiver.secret = webhook["secret"]
            # This posts nothing, and gives the old secret only if the sealed address still opens.
            assert site.run("webhook", webhook["url"]).split()[-1] == webhook["secret"]
            site.run("webhook", "--move", webhook["id"], site.receiver.url)
        try:
            site.serve()
            yield site
        finally:
            site.stop()
