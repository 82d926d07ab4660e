"""Adds each past UTC day to the rollups, away from the write path.

A day is summed with no lock held, and is then stored only if `RollupProgress` is unchanged. A row
that is written to that day meanwhile changes it, by a trigger, and the day is summed again.
"""

from django.db import OperationalError, connection, transaction
from django.db.models import F
from django.db.models.functions import Greatest

from ledger import clock, sql, waiting
from tables.models import RollupProgress
from tables.reading.rollups import ALL_TIME, ROLLUPS, SOURCE, Rollup, fetch, first_of
from tables.writing.pacing import giving_way

# On PostgreSQL, the triggers share this lock until their transactions end. A released migration
# wrote the number into them, so it must not change.
_WRITERS_LOCK = 21_000_021
_LONGEST_WAIT = "100ms"


def roll_up(most_days: int = ALL_TIME // clock.DAY) -> None:
    """Rolls up the days before today. If the rows change meanwhile, the next call does the rest."""
    today = _day_of(clock.now())
    progress, _ = RollupProgress.objects.get_or_create(id=1)
    if progress.watched_until < today:
        try:
            _watch_until(today)
        except OperationalError as error:
            if not sql.is_lock_timeout(error):
                raise
        progress.refresh_from_db()
    revision, valid_until = progress.revision, _day_of(progress.valid_until)
    target = max(min(today, _day_of(progress.watched_until)), valid_until)
    since = valid_until
    for _ in range(most_days):
        day = _next_day(since, target)
        if day is None and valid_until == target:
            return
        since = ALL_TIME if day is None else day + clock.DAY
        valid_until = min(since, target)
        writes = sql.Writes()
        if day is not None:
            for rollup in ROLLUPS:
                _add_changes(writes, rollup, day, is_past=day < target)
        if not _store(writes, revision, valid_until):
            return
        revision += 1


def _day_of(at: int) -> int:
    return at - at % clock.DAY


def _watch_until(today: int) -> None:
    with giving_way(), transaction.atomic():
        if connection.vendor == "postgresql":
            # A transaction whose trigger has already run would not notice the new time, so this
            # waits for those to end. Play queues behind the wait, which must therefore be short.
            fetch(f"SELECT set_config('lock_timeout', '{_LONGEST_WAIT}', true)")
            waiting.lock_name(_WRITERS_LOCK)
        RollupProgress.objects.update(watched_until=Greatest("watched_until", today))


def _next_day(since: int, target: int) -> int | None:
    """The first day that has rows to add, or has sums that are no longer valid."""
    unsummed = first_of(*[rollup.first_start(SOURCE, since) for rollup in ROLLUPS])
    stale = first_of(*[rollup.first_start(rollup.spans[0], since) for rollup in ROLLUPS])
    due = [] if stale is None else [stale]
    if unsummed is not None and unsummed < target:
        due.append(unsummed)
    return _day_of(min(due)) if due else None


def _add_changes(writes: sql.Writes, rollup: Rollup, day: int, *, is_past: bool) -> None:
    """Takes the day's old sums out of every span, and puts its new ones in.

    Today or a later day has old sums only if the clock has gone back, and it gets no new ones.
    """
    shortest, width = rollup.spans[0], 1 + len(rollup.keys)
    changes = writes.sums[rollup.model]
    for sign, finer in ((-1, shortest), (1, SOURCE)) if is_past else ((-1, shortest),):
        for row in fetch(rollup.summed_into(shortest, finer, day, day + clock.DAY)):
            start, amounts = row[0], row[width:]
            for span in rollup.spans:
                key = (span, start - start % span, *row[1:width])
                so_far = changes.get(key) or (0,) * len(amounts)
                changes[key] = tuple(a + sign * b for a, b in zip(so_far, amounts, strict=True))
    if not changes:
        del writes.sums[rollup.model]


def _store(writes: sql.Writes, revision: int, valid_until: int) -> bool:
    # Only a sum that did not grow can have become empty.
    shrunk = {
        (rollup, key[0], key[1])
        for rollup in ROLLUPS
        for key, amounts in writes.sums.get(rollup.model, {}).items()
        if amounts[0] <= 0
    }
    with giving_way(), transaction.atomic():
        unchanged = RollupProgress.objects.filter(revision=revision)
        if not unchanged.update(valid_until=valid_until, revision=F("revision") + 1):
            return False
        writes.flush()
        for rollup, span, start in shrunk:
            rows = rollup.model._default_manager.filter(span=span, start=start)
            rows.filter(**{rollup.amounts[0]: 0}).delete()
    return True
