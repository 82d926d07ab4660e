"""Records that the site can take bets, so that an outage shows as a gap."""

from django.db import connection

from ledger import clock
from tables.writing.floor import OUTAGE

INTERVAL_SECONDS = 0.5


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
