"""Notices a database that has gone back in time, and records a restore, which voids open rounds.

Such a database reopens rounds whose cards or seed are already public. There are two signs: an event
in this machine's commit notes is missing, or PostgreSQL's identity is not the one stored in it.
Both are looked for inside each batch's transaction, because a pooler hides new connections and
SQLite can be restored under an open one.
"""

import logging
import threading
from functools import cache, partial
from typing import NamedTuple

from django.conf import settings
from django.db import OperationalError, connection, transaction

from ledger import clock, feed, packs, sql, store
from ledger.chain import Entry
from ledger.commit_notes import CommitNote, CommitNotes
from tables import models
from tables.streams.casino import CASINO, CasinoStream, SiteRestored, locked_casino

log = logging.getLogger(__name__)

NOTES_FOLDER = "commits"
EVENTS_LOST = "The database went back: events that the site had committed are missing"
DATABASE_REPLACED = "PostgreSQL was restored, replaced or promoted, so events may be missing"

# A promotion changes the timeline, and `pg_restore` makes the tables afresh, with new ids.
_POSTGRESQL_IDENTITY = (
    "concat_ws(' ', (pg_control_system()).system_identifier,"
    " left(pg_walfile_name(pg_current_wal_lsn()), 8),"
    " (SELECT oid FROM pg_database WHERE datname = current_database()), f.tableoid)"
)
_NOTE_IS_LOST = (
    "f.last_restore <= %s AND NOT EXISTS"
    " (SELECT 1 FROM ledger_event WHERE stream = %s AND version = %s AND hash = %s)"
)
_this_thread = threading.local()


class RollbackSuspectedError(OperationalError):
    """Nothing may be decided until `investigate` has run."""


class _Signs(NamedTuple):
    events_lost: bool = False
    stored_identity: str | None = None
    identity: str | None = None


def check() -> None:
    """Raises RollbackSuspectedError if the database may have gone back.

    Call it before `Floor.read`. If the check passes because another process has just recorded a
    restore, the floor that is read afterwards includes that restore.
    """
    signs = _read_signs()
    if signs.events_lost or signs.stored_identity != signs.identity:
        raise RollbackSuspectedError


def investigate() -> bool:
    """Records a restore if the database did go back, and returns whether it recorded one.

    It looks again under the casino's lock, so only one of several processes records the restore.
    """
    # The database may now be another site's, which has its own folder of notes.
    _this_thread.notes = None
    with transaction.atomic():
        sql.tune_transaction()
        with locked_casino() as casino:
            signs = _read_signs()
            if signs.events_lost:
                reason = EVENTS_LOST
            elif signs.stored_identity not in (None, signs.identity):
                reason = DATABASE_REPLACED
            else:
                _store_identity(signs)
                return False
            append_restore(casino, reason)
            detail = f"{reason}. Open rounds were voided and refunded."
            models.Incident.objects.create(
                at=clock.now(), kind="database_went_back", subject="", detail=detail
            )
    log.error("%s", detail)
    return True


def append_restore(casino: CasinoStream, reason: str) -> None:
    # The database may have lost earlier restores too. The new number must be above every note's, so
    # that none of those notes raises the alarm again.
    number = 1 + max([casino.state.last_restore, *[note.last_restore for note in _read_notes()]])
    _store_identity(_read_signs())
    note_on_commit(casino.append(SiteRestored(None, reason, number), clock.now()), number)
    feed.publish("site.restored", casino.at, {"number": number})


def note_on_commit(entry: Entry, last_restore: int) -> None:
    """Notes the event once its transaction commits, which is before any client is answered.

    One event is enough, because a database holds either all of a transaction or none of it.
    """
    if notes := _notes():
        note = CommitNote(last_restore, entry.stream, entry.version, entry.hash)
        transaction.on_commit(partial(notes.write, note))


def _read_signs() -> _Signs:
    # A note is written after its commit and read before this query, so the query sees its event.
    notes = _read_notes()
    stand_ins = getattr(_this_thread, "stand_ins", {})
    values = [value for note in notes for value in stand_ins.get(note, note)]
    rows = sql.fetch(_signs_query(connection.vendor, len(notes)), values)
    signs = _Signs(*rows[0]) if rows else _Signs()
    return signs._replace(events_lost=_is_any_lost(notes)) if signs.events_lost else signs


def _is_any_lost(notes: list[CommitNote]) -> bool:
    """Looks in packs too, which each batch's own query does not.

    From now on that query looks for the latest event of each note's stream, which is a row. A
    database that holds it holds the noted one too.
    """
    latest = store.last_versions([note.stream for note in notes])
    found = store.read_places([*latest.items(), *[(note.stream, note.version) for note in notes]])
    _this_thread.stand_ins = stand_ins = {}
    for note in notes:
        noted = found.get((note.stream, note.version))
        last = found.get((note.stream, latest[note.stream]))
        # A damaged pack is for the audit to report. It is no sign that the database went back.
        if noted and last and (noted.hash == note.hash or noted.type == packs.DAMAGED):
            stand_ins[note] = note._replace(version=last.version, hash=last.hash)
    lost = [note.last_restore for note in notes if note not in stand_ins]
    return bool(lost) and models.Casino.objects.filter(last_restore__lte=max(lost)).exists()


@cache
def _signs_query(vendor: str, note_count: int) -> str:
    lost = " OR ".join([_NOTE_IS_LOST] * note_count) or "false"
    if vendor == "sqlite":
        return f"SELECT {lost} FROM tables_floor f"
    stored = "(SELECT identity FROM tables_databaseidentity WHERE id = 1)"
    return f"SELECT {lost}, {stored}, {_POSTGRESQL_IDENTITY} FROM tables_floor f WHERE id = 1"


def _store_identity(signs: _Signs) -> None:
    if signs.identity != signs.stored_identity:
        models.DatabaseIdentity(id=1, identity=str(signs.identity)).save()


def _read_notes() -> list[CommitNote]:
    notes = _notes()
    return notes.read() if notes else []


def _notes() -> CommitNotes | None:
    """This thread's access to the commit notes, or None if there can be none yet.

    Each thread writes its own slot, because only its own commits come in a known order.
    """
    notes: CommitNotes | None = getattr(_this_thread, "notes", None)
    if notes is None and (first := next(store.read(CASINO, 1, 1), None)):
        # The folder is named after the ledger's first event, so that a new site in an old data
        # folder does not inherit the old site's notes.
        folder = settings.DATA_DIR / NOTES_FOLDER / bytes(first.hash).hex()[:16]
        try:
            notes = _this_thread.notes = CommitNotes(folder)
        except OSError as error:
            if connection.vendor == "sqlite":
                raise OperationalError(f"commits cannot be noted in {folder}: {error}") from error
            # PostgreSQL's identity still shows a restore or a promotion, so play may go on.
            _warn_once(f"Commits cannot be noted in {folder}: {error}")
    return notes


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
