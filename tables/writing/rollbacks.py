"""Notices a database that has gone back in time, and records a restore.

Such a database reopens rounds whose cards are public, and gives back chips and rights that were
taken away. There are two signs: an event in this machine's commit notes is missing, or PostgreSQL's
identity is not the one stored in it. Both are looked for inside each unit of work, because a pooler
hides new connections and SQLite can be restored under an open one.
"""

import logging
import threading
from collections.abc import Callable
from functools import cache, partial
from itertools import zip_longest
from typing import NamedTuple

from django.conf import settings
from django.db import OperationalError, connection, transaction
from django.dispatch import Signal

from ledger import packs, sql, store
from ledger.commit_notes import CommitNote, CommitNotes
from ledger.journal import Journal
from ledger.prepared import Query, prepared
from ledger.work import Work
from tables import models
from tables.streams.casino import CASINO, CasinoStream, SiteRestored
from tables.writing import notes_folders

log = logging.getLogger(__name__)

NOTES_FOLDER = "commits"
EVENTS_LOST = "The database went back: events that the site had committed are missing"
DATABASE_REPLACED = "PostgreSQL was restored, replaced or promoted, so events may be missing"

# `pg_restore` makes the tables afresh, with new ids. The server's own parts go in the braces.
_POSTGRESQL_IDENTITY = (
    "concat_ws(' ', {}, (SELECT oid FROM pg_database WHERE datname = current_database()),"
    " f.tableoid)"
)
_HIDDEN = "?"  # It stands for a part of the identity that the server refuses to give.
_NOTE_IS_LOST = (
    "f.last_restore <= %s AND NOT EXISTS"
    " (SELECT 1 FROM ledger_event WHERE stream = %s AND version = %s AND hash = %s)"
)

# Sent inside a unit of work that holds the casino's lock, once on each machine after each restore,
# and once when a machine's journal is new. `cause` is None unless this unit recorded the restore.
journal_due = Signal()
# Sent once a restore that the site noticed by itself has committed.
restore_noticed = Signal()


class _ThisThread(threading.local):
    notes: CommitNotes | None = None
    # The notes of this database's other addresses, which are only read.
    twins: list[CommitNotes] = []
    twins_found_for: object = None
    journal: Journal | None = None
    applied_restore: int | None = None  # The journal's `restore`, as this thread last read it.
    stand_ins: dict[CommitNote, CommitNote] = {}


_this_thread = _ThisThread()


class _Signs(NamedTuple):
    last_restore: int | None = None  # None until the casino has its first event.
    events_lost: bool = False
    stored_identity: str | None = None
    identity: str | None = None

    @property
    def show_nothing(self) -> bool:
        return not self.events_lost and not self.is_replaced and not self.is_identity_new

    @property
    def is_replaced(self) -> bool:
        return any(_HIDDEN not in pair for pair in self._differences())

    @property
    def is_identity_new(self) -> bool:
        """Whether the server gives a part of its identity that has not been stored yet."""
        is_first = self.identity is not None and self.stored_identity is None
        return is_first or any(stored == _HIDDEN for stored, _ in self._differences())

    def _differences(self) -> list[tuple[str, str]]:
        parts = zip_longest((self.stored_identity or "").split(), (self.identity or "").split())
        return [(stored, now) for stored, now in parts if stored not in (None, now)]


def all_is_well() -> bool:
    """False if the database may have gone back, or this machine's journal must be applied to it.

    Call it before `Directives.read`. If another process has just recorded a restore, the directives
    that are read afterwards then include it.
    """
    signs = _read_signs()
    if signs.last_restore != _this_thread.applied_restore and _this_thread.journal:
        _this_thread.applied_restore = _this_thread.journal.progress().restore
    is_applied = signs.last_restore in (None, _this_thread.applied_restore)
    return signs.show_nothing and is_applied


def require_nothing_lost() -> None:
    if not _read_signs().show_nothing:
        raise OperationalError("the database has gone back again")


def investigate(work: Work) -> bool:
    """Records a restore if the database did go back, and applies the journal if that is due.

    It looks again under the casino's lock, so only one of several processes records the restore.
    Returns whether this one did.
    """
    casino = work.lock(CasinoStream, CASINO)
    # The database may now be another site's, which has its own folder of notes.
    release_note()
    _this_thread.notes = _this_thread.journal = None
    signs, journal = _read_signs(), _this_thread.journal
    if signs.events_lost:
        record_restore(work, casino, EVENTS_LOST)
    elif signs.is_replaced:
        record_restore(work, casino, DATABASE_REPLACED)
    else:
        _store_identity(signs)
        if journal is None or journal.progress().restore != casino.state.last_restore:
            _apply_journal(work, casino, None)
        return False
    return True


def record_restore(work: Work, casino: CasinoStream, reason: str) -> int:
    """Records a restore and applies the journal. Returns the version of the restore's event."""
    # The database may have lost earlier restores too. The new number must be above every note's, so
    # that none of those notes raises the alarm again.
    number = 1 + max([casino.state.last_restore, *[note.last_restore for note in _read_notes()]])
    _store_identity(_read_signs())
    work.run(casino, SiteRestored(None, reason, number))
    work.flush()  # What the journal adds must come after the restore.
    _apply_journal(work, casino, reason)
    _this_thread.applied_restore = number  # The caller may open more units before it commits.
    return casino.version


def _apply_journal(work: Work, casino: CasinoStream, cause: str | None) -> None:
    restore, work.queues = casino.state.last_restore, False
    if journal := _this_thread.journal:
        for source in notes_folders.sources_of(journal.folder):
            journal.take_in(Journal(source))
        mark = notes_folders.marks_in(journal.folder)[0]
        write_to_journal(lambda _: mark.touch())
    journal_due.send(None, journal=journal, cause=cause)
    write_to_journal(lambda journal: journal.advance(restore=restore))
    if _this_thread.journal is None:
        _this_thread.applied_restore = restore


def remember_on_commit(work: Work) -> None:
    """Arranges to write the unit's note and journal lines after its commit, before any answer.

    One event is enough for a note, because a database holds either all of a transaction or none.
    """
    if (entry := work.last_entry) and (notes := _notes()):
        last_restore = work.last_restore
        if last_restore is None:
            [(last_restore,)] = _last_restore() or [(0,)]
        notes.hold_slot()
        note = CommitNote(last_restore, entry.stream, entry.version, entry.hash)
        transaction.on_commit(partial(notes.write, note))
    if work.journal_lines:
        write_to_journal(lambda journal: journal.add(work.journal_lines))


@prepared
def _last_restore() -> Query:
    return models.Casino.objects.values_list("last_restore")[:1]


def release_note() -> None:
    if _this_thread.notes:
        _this_thread.notes.release_slot()


def write_to_journal(write: Callable[[Journal], None]) -> None:
    """Writes once the transaction commits. A failure is only logged, as the commit stands."""
    if _notes() and (journal := _this_thread.journal):
        transaction.on_commit(lambda: write(journal), robust=True)


def _read_signs() -> _Signs:
    # A note is written after its commit and read before this query, so the query sees its event.
    notes = _read_notes()
    stand_ins = _this_thread.stand_ins
    values = [value for note in notes for value in stand_ins.get(note, note)]
    connection.ensure_connection()
    server_identity = getattr(connection, "server_identity", None)
    rows = sql.fetch(_signs_query(server_identity, len(notes)), values)
    signs = _Signs(*rows[0]) if rows else _Signs()
    return signs._replace(events_lost=_is_any_lost(notes)) if signs.events_lost else signs


def _is_any_lost(notes: list[CommitNote]) -> bool:
    """Whether a noted event is really missing. The quick query also misses one that was packed.

    For each note that is found, its stream's latest event stands in for it in later quick queries.
    That event is never packed, and a database that holds it holds the noted one too.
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
def _signs_query(server_identity: str | None, note_count: int) -> str:
    lost = " OR ".join([_NOTE_IS_LOST] * note_count) or "false"
    if server_identity is None:  # SQLite has none.
        return f"SELECT f.last_restore, {lost} FROM tables_floor f"
    stored = "(SELECT identity FROM tables_databaseidentity WHERE id = 1)"
    columns = f"f.last_restore, {lost}, {stored}, {_POSTGRESQL_IDENTITY.format(server_identity)}"
    return f"SELECT {columns} FROM tables_floor f WHERE id = 1"


def _store_identity(signs: _Signs) -> None:
    if signs.identity != signs.stored_identity:
        models.DatabaseIdentity(id=1, identity=str(signs.identity)).save()


def _read_notes() -> list[CommitNote]:
    if not (notes := _notes()):
        return []
    # Restoring a server drops its connections, so the folders of its other addresses are looked for
    # again at each new connection.
    connection.ensure_connection()
    if _this_thread.twins_found_for != (session := (notes, connection.connection)):
        try:
            _this_thread.twins = [*map(CommitNotes, notes_folders.twins_of(notes.folder))]
        except OSError as error:
            _warn_once(f"The notes beside {notes.folder} cannot be used: {error}")
        _this_thread.twins_found_for = session
    return [note for each in (notes, *_this_thread.twins) for note in each.read()]


def _notes() -> CommitNotes | None:
    """This thread's access to the commit notes, or None if there can be none yet."""
    notes = _this_thread.notes
    if notes is None and (name := notes_folders.own_name()):
        folder = settings.DATA_DIR / NOTES_FOLDER / name
        try:
            notes_folders.inherit_notes(folder)
            notes = _this_thread.notes = CommitNotes(folder)
            _this_thread.journal = Journal(folder)
        except OSError as error:
            if connection.vendor == "sqlite":
                raise OperationalError(f"commits cannot be noted in {folder}: {error}") from error
            # PostgreSQL's identity still shows a restore or a promotion, so play may go on.
            _warn_once(f"Commits cannot be noted in {folder}: {error}")
    return notes


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
