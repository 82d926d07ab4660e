"""Rewrites any projection that differs from the events, while the site runs."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from django.db import DataError, connection, transaction
from msgspec import Struct, field

from casino.proof import parallel
from casino.proof.checking import ProgressCallback
from casino.proof.checks.findings import Findings
from casino.proof.checks.fold import Fold
from casino.proof.database.accepted_commands import KEY_RANGES, stray_accepted_commands
from casino.proof.database.plan import Part, cut_ledger
from casino.proof.database.projections import (
    ACCEPTED_COMMANDS,
    CASINO_ROW,
    HEADS,
    Difference,
    report,
)
from casino.proof.database.reconciling import Reconciler
from casino.proof.database.rollups import repair_rollups
from ledger import sql, waiting
from tables import models
from tables.writing.pacing import giving_way


class RebuildReport(Struct):
    findings: Findings = field(default_factory=Findings)  # Why streams were left alone.
    corrections: Findings = field(default_factory=Findings)  # Rows changed or removed.
    added: Counter[str] = field(default_factory=Counter)  # Rows that were missing, by table.
    commands: int = 0  # This is how many AcceptedCommand rows the events call for.


def rebuild(
    lost_tails: Collection[str] = (), on_progress: ProgressCallback = lambda done, total: None
) -> RebuildReport:
    """`lost_tails` names streams to rebuild even though their last events have been lost."""
    whole = RebuildReport()
    with cut_ledger(with_projections=True) as plan:
        work, processes = partial(_rebuild, lost_tails), plan.process_count()
        for part in parallel.run(work, plan, processes):
            whole.findings.include(part.findings)
            whole.corrections.include(part.corrections)
            whole.added += part.added
            whole.commands += part.commands
            on_progress(whole.findings.events, plan.events)
    expected = whole.commands - whole.added[ACCEPTED_COMMANDS.table]
    # If any stream has a fault, stray AcceptedCommand rows are kept as evidence of its lost events.
    for key_range in () if whole.findings.fault_count or plan.commands == expected else KEY_RANGES:
        for strays in stray_accepted_commands(key_range):
            with giving_way(), transaction.atomic():
                _Repairer(whole, lost_tails).act(strays)
    repair_rollups(whole.corrections)
    return whole


def _rebuild(lost_tails: Collection[str], job: Part) -> RebuildReport:
    repairer = _Repairer(rebuilt := RebuildReport(), lost_tails)
    try:
        for name, entries in job.streams():
            fold = repairer.fold(name)
            fold.read(entries)
            rebuilt.findings.streams += fold.version != 0
        repairer.finish()
        rebuilt.commands = repairer.commands
    except (DataError, OverflowError) as error:
        message = f"An event here, or in a stream just after, holds what no row can ({error})."
        rebuilt.findings.fault("format", message, next(iter(job.cuts)))
    return rebuilt


class _Repairer(Reconciler):
    acts_on_outdated_rows = True

    def __init__(self, rebuilt: RebuildReport, lost_tails: Collection[str]) -> None:
        super().__init__(rebuilt.findings)
        self._rebuilt, self._lost_tails = rebuilt, lost_tails

    @contextmanager
    def guard(self, folds: Sequence[Fold]) -> Iterator[None]:
        """Takes the locks that a writer would, in the same order. A part has one kind of stream."""
        with giving_way(), transaction.atomic():
            if connection.vendor == "postgresql":
                # A missing head has no row to lock. Play cannot touch it, but another rebuild
                # could, so rebuilds take turns.
                waiting.lock_name("rebuild")
                for head in HEADS:
                    owners = head.owners_among(folds)
                    if owners and head.model in (models.Casino, models.Game):
                        sql.select(f"SELECT 1 FROM {CASINO_ROW.table} h", lock="h")
                    elif owners:
                        rows = f"{head.table} h WHERE {head.owner} {{keys}} ORDER BY {head.owner}"
                        sql.select(f"SELECT 1 FROM {rows}", owners, lock="h")
            yield

    def act(self, found: Sequence[Difference]) -> None:
        writes = sql.Writes()
        for each in found:
            if each.due is None:
                _delete(each)
            else:
                writes.rows[each.projection.model].append(each.due)
        writes.flush()
        self._rebuilt.added.update(each.projection.table for each in found if not each.stored)
        wrong = [each for each in found if each.stored and not each.is_only_outdated]
        report(wrong, self._rebuilt.corrections)

    def accepts_loss(self, stream: str, loss: str) -> bool:
        if stream not in self._lost_tails:
            return False
        detail = f"{loss} An operator rebuilt it as it is."
        models.Incident.record("loss_accepted", stream, detail)
        return True


def _delete(stray: Difference) -> None:
    """Matches on all its identifying columns, so a row that was corrected meanwhile is spared."""
    projection, values = stray.projection, stray.values
    columns = {*projection.key_columns, projection.owner, "first_version"} & set(values)
    condition = " AND ".join(f'"{column}" = %s' for column in columns)
    with connection.cursor() as cursor:
        statement = f"DELETE FROM {projection.table} WHERE {condition}"
        cursor.execute(statement, [values[column] for column in columns])
