"""Has a checkout of a release store a site on each database, in the folder of that release.

    python -m tests.promises.released.store RELEASE CHECKOUT

Release 0.1.0 is commit 09448b5, and release 0.2.0 is commit aafd4ee.

The stored files stand for what users have on their disks, so never write them again to make a
test pass. A later release gets a folder of its own.
"""

import gzip
import json
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.promises.released import sites, story, story_0_2_0
from tests.promises.released.releases import FIRST, RELEASES
from tests.support.services import PostgreSQL, program
from tests.support.site import Site

# No clock of this game runs out while a slow test looks at its table.
FIRST_PATIENT_RULES = ("turn_seconds=300", "bet_seconds=300", "surrender=true")
PATIENT_RULES = (
    "turn_seconds=86400", "private_turn_seconds=86400", "bet_seconds=86400", "shuffle_seconds=0",
    "surrender=true",
)  # fmt: skip
MARKED_AT = """
import json
from casino.proof.models import StoredMark
from ledger import clock
print(f"{clock.to_datetime(json.loads(StoredMark.objects.get().text)['at']):%F %T}")
"""


def set_up(site, checkout, rules):
    site.run("migrate")
    source = site.run("shell", "--no-imports", "-c", "import ledger; print(ledger.__file__)")
    assert Path(source.strip()).is_relative_to(checkout)
    site.run("game", "patient", *rules)
    site.run("table", "corner", "--game", "patient")
    site.run("populate", "--rounds", 10, "--players", 2)


def live(site, release, checkout):
    """Returns what the users know once the site is stopped and audited."""
    try:
        if release == FIRST:
            sites.set_date(site, release.last_day)
            set_up(site, checkout, FIRST_PATIENT_RULES)
            site.serve()
            facts = story.live_on(site)
        else:
            sites.set_date(site, release.last_day - story_0_2_0.AGE)
            set_up(site, checkout, PATIENT_RULES)
            facts = story_0_2_0.live_for_days(site, release.last_day)
    finally:
        site.stop()
    site.run("checkpoint")
    site.run("audit")
    return facts


def keep_mark_and_notes(site, facts, target):
    """Release 0.1.0 had neither."""
    assert not (empty := site.python(story_0_2_0.EMPTY_TABLES).strip()), empty
    facts["marked_at"] = site.python(MARKED_AT).strip()
    [notes] = (site.folder / "data").glob("commits/*/notes")
    facts["commit_notes"] = notes.relative_to(site.folder / "data").as_posix()
    (target / "commit-notes.gz").write_bytes(gzip.compress(notes.read_bytes()))


def store(release, checkout, folder, **settings):
    """Saves all but the database, and returns the stopped site."""
    command = (sys.executable, "-B", str(checkout / "manage.py"))
    site = Site(folder, command, PYTHONPATH=str(checkout), PYTHONDONTWRITEBYTECODE="1", **settings)
    facts = live(site, release, checkout)

    target = release.folder("postgresql" if settings else "sqlite")
    target.mkdir(parents=True)
    if release != FIRST:
        keep_mark_and_notes(site, facts, target)
    for record in facts.pop("records"):
        (target / f"round-{record['id']}.json").write_text(json.dumps(record) + "\n")
    facts["keys"] = {path.name: path.read_text() for path in (folder / "data").glob("*.key")}
    (target / "facts.json").write_text(json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    (target / "export.jsonl.gz").write_bytes(gzip.compress(site.run("export").encode()))
    (target / "checkpoints.jsonl").write_text(site.run("export", "--checkpoints"))
    (target / "public-key.pem").write_text(site.run("export", "--public-key"))
    # Otherwise the tests would reopen the site with its clock set back.
    now = time.time() + int(site.environment["CASINO_TEST_SHIFT_SECONDS"])
    assert now < release.reopened_at.timestamp() - 60
    return site


def store_on_sqlite(release, checkout, folder):
    store(release, checkout, folder).run("backup", "backup")
    backup = (folder / "backup").read_bytes()
    (release.folder("sqlite") / "backup.gz").write_bytes(gzip.compress(backup))


def store_on_postgresql(release, checkout, folder):
    """As plain SQL without psql's own commands, which any later server takes from any client."""
    server = PostgreSQL()
    try:
        store(release, checkout, folder, DATABASE_URL=(url := server.new_database()))
        options = ["--inserts", "--no-owner", "--no-privileges"]
        dump = subprocess.check_output([program("pg_dump", "postgresql"), *options, url])
    finally:
        server.remove()
    dump = re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", dump)
    (release.folder("postgresql") / "dump.sql.gz").write_bytes(gzip.compress(dump))


if __name__ == "__main__":
    [chosen] = [release for release in RELEASES if release.name == sys.argv[1]]
    for store_on in (store_on_sqlite, store_on_postgresql):
        with TemporaryDirectory() as scratch:
            store_on(chosen, Path(sys.argv[2]).resolve(), Path(scratch))
