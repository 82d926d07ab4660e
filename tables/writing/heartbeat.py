"""Records that the site takes bets and that its clocks run, so that an outage shows as a gap."""

import time
from contextlib import suppress

from django.db import Error, connection

from ledger import clock
from tables.models import LastSweep
from tables.writing.floor import OUTAGE

INTERVAL_SECONDS = 0.5
SWEEP_NOTE_SECONDS = 2
CLOCKS_STOPPED_AFTER = 12 * clock.SECOND

_sweep_note_due = 0.0


def beat(*, starting: bool = False) -> bool:
    """Records a heartbeat, and returns whether an outage has just ended.

    A running process may just have been slow, so it counts only a long gap as an outage. A process
    that is starting counts any missed beat, since that shows that no other process was up. A jump
    of the clock, in either direction, also counts.
    """
    now = clock.now()
    gap = int(2 * INTERVAL_SECONDS * clock.SECOND) if starting else OUTAGE
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO tables_pulse AS p (id, beat_at, up_since) VALUES (1, %s, %s)"
            " ON CONFLICT (id) DO UPDATE SET beat_at = excluded.beat_at, up_since = CASE"
            " WHEN p.beat_at BETWEEN %s AND %s THEN p.up_since ELSE excluded.beat_at END"
            " RETURNING up_since",
            [now, now, now - gap, now + gap],
        )
        return bool(cursor.fetchall() == [(now,)])


def note_sweep() -> None:
    """Records only some sweeps, because a commit for each would take time from the writer."""
    global _sweep_note_due
    if time.monotonic() >= _sweep_note_due:
        _sweep_note_due = time.monotonic() + SWEEP_NOTE_SECONDS
        # This is one statement, so a worker that freezes holds no lock against another worker.
        with suppress(Error), connection.cursor() as cursor:  # The writer logs an outage.
            cursor.execute(
                "INSERT INTO tables_lastsweep (id, at) VALUES (1, %s)"
                " ON CONFLICT (id) DO UPDATE SET at = excluded.at",
                [clock.now()],
            )


def clocks_are_running() -> bool:
    """A recent sweep shows that beat, the broker and a worker all work, even on an idle site."""
    recent = clock.not_passed(CLOCKS_STOPPED_AFTER, clock.now())
    return LastSweep.objects.filter(at__range=recent).exists()
