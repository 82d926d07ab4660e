"""What follows a restore, in the unit of work that records it, and then on each other machine."""

import logging

from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.models import Max

from casino.restoring import earlier_releases, reapplying
from ledger import sql
from ledger.journal import Journal
from ledger.models import Player
from tables.models import Incident, Table
from tables.writing import rollbacks, writer
from tables.writing.messages import Request

log = logging.getLogger(__name__)

_MOST_KEPT_LISTED = 50  # The rest are among the significant events.
_ALWAYS_SAID = (
    "Open rounds were voided and refunded, and staff signed out. Other changes since the backup "
    "are lost, such as new names and passwords, revoked tokens of players, and changes to webhooks "
    "and to the site’s name and look."
)
_NO_JOURNAL = (
    "This machine had no journal, so no revoked key, disabled member of staff, closed account, "
    "withdrawn invitation, break, suspension or limit since the backup could be kept. Check who "
    "may join, and renew the links of open rooms."
)


def apply_journal(journal: Journal | None, cause: str | None, **_: object) -> None:
    """Receives `rollbacks.journal_due`. `cause` is None if another machine recorded the restore."""
    earlier_releases.give_keys_their_protections()
    kept, not_kept = reapplying.apply(journal) if journal else ([], [])
    is_new = journal is None or journal.progress().restore is None
    if journal:
        _skip_numbers_up_to(journal.progress().highest_player)
        if is_new:
            journal.add(earlier_releases.lines_for_database())
            journal.advance(player=Player.objects.aggregate(last=Max("id"))["last"] or 0)
    said = [
        *_listed("Could not be kept", not_kept),
        *_listed("Kept", kept[:_MOST_KEPT_LISTED], len(kept)),
    ]
    if cause:
        # All staff are signed out, or a session that was ended since the backup would work again.
        Session.objects.filter(signin__player__is_staff=True).delete()
        _raise_alarm(f"{cause.rstrip('.')}.", *[_NO_JOURNAL] * is_new, *said, _ALWAYS_SAID)
    elif said:
        _raise_alarm("Another of the site’s machines applied its journal after the restore.", *said)


def refund_open_rounds(**_: object) -> None:
    """Makes each table that has stakes void its round now. The others do so when next used.

    Every table with stakes has a deadline, which is how they are found.
    """
    staked = Table.objects.filter(deadline__isnull=False).values_list("id", flat=True)
    writer.submit([Request(table) for table in staked], wait=False)


def remember_number(instance: Player, created: bool, **_: object) -> None:
    """Notes a new player's number in the journal, on `post_save`.

    A restore must not give the number out again, because other products, exports and browsers still
    take it for the lost player's.
    """
    if created:
        rollbacks.write_to_journal(lambda journal: journal.advance(player=instance.pk))


def _skip_numbers_up_to(highest: int) -> None:
    if connection.vendor == "postgresql":
        sql.fetch(
            "SELECT setval(s, n) FROM CAST(pg_get_serial_sequence('ledger_player', 'id') AS"
            " regclass) s, CAST(%s AS bigint) n WHERE n > coalesce(pg_sequence_last_value(s), 0)",
            [highest],
        )
    elif highest:
        # SQLite has no row here until the table has had its first player.
        sql.fetch(
            "INSERT INTO sqlite_sequence SELECT 'ledger_player', 0"
            " WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'ledger_player')",
            [],
        )
        update = "UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = 'ledger_player'"
        sql.fetch(update, [highest])


def _listed(heading: str, things: list[str], count: int = 0) -> list[str]:
    more = f"; and {count - len(things):,} more" if count > len(things) else ""
    return [f"{heading}: {'; '.join(things)}{more}."] if things else []


def _raise_alarm(*sentences: str) -> None:
    detail = " ".join(sentences)
    Incident.record("database_went_back", "", detail)
    transaction.on_commit(lambda: log.error("%s", detail))
