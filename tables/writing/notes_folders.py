"""Gives each database its own folder of commit notes and journal, and finds those it inherits.

A trial restore and a real one look alike, so neither writes in another database's folder. Instead,
a restored database copies from the folder of the one that its backup came from. To find that
folder, each is marked with the eras that its database has been through. An era begins with the
ledger's first event or with a restore, and is named by that event's hash.
"""

import shutil
import tempfile
from hashlib import sha256
from pathlib import Path

from django.db import connection

from ledger import sql, store
from tables.streams.casino import CASINO, SiteRestored

_SERVER_RUN = "SELECT concat(extract(epoch FROM pg_postmaster_start_time()), current_database())"


def own_name() -> str | None:
    """The name of this database's folder, or None if the ledger is empty.

    It starts with the first event's hash, so that a new site in an old data folder inherits
    nothing. An embedded database adds no address, because it moves with its data folder.
    """
    first = next(store.read(CASINO, 1, 1), None)
    if first is None:
        return None
    site = bytes(first.hash).hex()[:16]
    if connection.vendor == "sqlite":
        return site
    server = connection.connection.info
    address = f"{server.host} {server.port} {server.dbname}"
    return f"{site}-{sha256(address.encode()).hexdigest()[:8]}"


def sources_of(folder: Path) -> list[Path]:
    """The other folders that this database, or the one that it was copied from, has used."""
    known = _of_same_site(folder)
    # Release 0.2.0 marked no era, and kept one folder, with no address, for every database.
    found = [each for each in known if "-" not in each.name] or known
    for mark in marks_in(folder):
        if marked := [each for each in known if (each / mark.name).exists()]:
            found = marked
            break
    return [each for each in found if each != folder]


def twins_of(folder: Path) -> list[Path]:
    """The folders that this database has under its other addresses, such as a pooler's.

    Each folder is marked with the start times of the servers that it was used with. A copy of a
    server's files has the same identity but another start time, so it shares no mark.
    """
    if connection.vendor == "sqlite":
        return []
    [(run,)] = sql.fetch(_SERVER_RUN, ())
    (folder / f"run-{sha256(run.encode()).hexdigest()[:16]}").touch()
    marks = [mark.name for mark in folder.glob("run-*")]
    others = [each for each in _of_same_site(folder) if each != folder]
    return [each for each in others if any((each / mark).exists() for mark in marks)]


def _of_same_site(folder: Path) -> list[Path]:
    site = folder.name.partition("-")[0]
    return [notes.parent for notes in sorted(folder.parent.glob(f"{site}*/notes"))]


def marks_in(folder: Path) -> list[Path]:
    """The file that marks each of this database's eras, starting with the present one."""
    restores = store.read_back(CASINO, kinds=[SiteRestored.type])
    starts = [*restores, *store.read(CASINO, 1, 1)]
    return [folder / f"era-{bytes(entry.hash).hex()[:16]}" for entry in starts]


def inherit_notes(folder: Path) -> None:
    """Starts a new folder with its source's notes, so a change of address hides no rollback."""
    if folder.exists() or not (sources := sources_of(folder)):
        return
    notes = max((each / "notes" for each in sources), key=lambda path: path.stat().st_mtime)
    # The folder appears whole, since another process may be about to write a note in it.
    draft = Path(tempfile.mkdtemp(dir=folder.parent))
    try:
        shutil.copy(notes, draft)
        draft.rename(folder)
    except OSError:
        shutil.rmtree(draft)
        if not folder.exists():
            raise
