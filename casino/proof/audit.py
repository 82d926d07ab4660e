"""Checks the database's ledger and projections, wholly or from the last clean audit's mark."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from casino.proof import parallel
from casino.proof.checking import AuditContext, PartReport, ProgressCallback, check_ledger
from casino.proof.checkpoints import pins, stored, trust
from casino.proof.checks.books import Books
from casino.proof.checks.findings import Findings, UnusableError
from casino.proof.database.accepted_commands import KEY_RANGES, stray_accepted_commands
from casino.proof.database.auditing import audit_part, stored_like
from casino.proof.database.plan import Plan, cut_ledger, planned
from casino.proof.database.projections import report
from casino.proof.database.rollups import check_rollups
from casino.proof.kept import Kept, genuine_receipts
from casino.proof.marks import rows
from casino.proof.marks.choosing import (
    SLICES,
    SURVEY,
    checkpoint_blocks,
    complete_coverage,
    partial_coverage,
    shared_coverage,
    slices_due,
    streams_to_check,
)
from casino.proof.marks.mark import Circumstances, Mark, UnusableMarkError, opened
from casino.proof.models import AuditRun, StoredMark
from casino.proof.scratch import Spool, spool
from casino.proof.spreading import is_worth_spreading, spread
from ledger import clock
from ledger.checkpoints import NO_CHECKPOINT, ChainEnd, Checkpoint, key_name
from ledger.sql import Values
from tables.writing.dealing import DealingKeyError, dealer


def audit(
    kept: Kept | None = None,
    on_progress: ProgressCallback = lambda done, total: None,
    kind: str = AuditRun.Kind.COMPLETE,
) -> Findings:
    """Runs an audit. One that cannot start from the last audit's mark is complete, and says why."""
    why_complete = ""
    if kind != AuditRun.Kind.COMPLETE and kept:
        why_complete = "a kept checkpoint or a receipt is held against the whole ledger"
    elif kind != AuditRun.Kind.COMPLETE:
        try:
            return _Audit(on_progress).from_mark(rolling=kind == AuditRun.Kind.ROLLING)
        except UnusableMarkError as error:
            why_complete = str(error)
    return _Audit(on_progress).complete(kept, why_complete)


class _Audit:
    """The state of one audit. Make a new one for each run."""

    def __init__(self, on_progress: ProgressCallback) -> None:
        self._on_progress, self._findings = on_progress, Findings()
        self._began = clock.now()
        self._today = self._began // clock.DAY
        self._circumstances = Circumstances.now()
        # Note the newest checkpoint before cutting the ledger, so that none signs an event past the
        # cut.
        self._newest = stored.newest_number()
        key = stored.existing_key()
        if self._newest and key is None:
            where = stored.key_location()
            self._findings.doubt(f"Who signed the checkpoints: there is no key in {where}")
        self._key_name = key_name(key.public_key()) if key else None
        self._key = _key_for_marks()
        self._checkpoint, self._signed_events = NO_CHECKPOINT, 0
        self._commands = 0
        self._parts_by_machine: Counter[str] = Counter()

    def complete(self, kept: Kept | None, why: str) -> Findings:
        findings = self._findings
        trusted = trust.trusted_checkpoints(
            stored.lines(self._newest), self._key_name, kept, findings
        )
        with (
            pins.pinned_heads(self._noting(trusted)) as pinned,
            cut_ledger(with_projections=True) as plan,
            spool() as marked,
        ):
            check_parts, books = partial(self._check_parts, plan, marked), Books()
            check_ledger(check_parts, pinned, genuine_receipts(kept, findings), findings, books)
            findings.doubt_unsigned(findings.events - findings.signed_events)
            self._look_for_stray_commands(plan)
            check_rollups(findings)
            findings.coverage += complete_coverage(why) + shared_coverage(self._parts_by_machine)
            mark = self._mark(findings.events, books, next_slice=0, sliced_on=self._today)
            self._conclude(mark, marked, rows.Seal(self._key) if self._key else None, None)
        return findings

    def from_mark(self, *, rolling: bool) -> Findings:
        findings, row = self._findings, StoredMark.objects.first()
        if self._key is None:
            raise UnusableMarkError("a mark needs the site's signing key")
        mark, seal = opened(row, self._key, self._circumstances), rows.Seal(self._key)
        slices = slices_due(mark, self._today) if rolling else []
        if len(slices) == SLICES:
            raise UnusableMarkError(f"no slice has been checked for {SLICES} nights")
        self._checkpoint, self._signed_events = mark.checkpoint, mark.signed_events
        self._commands = mark.commands
        findings.complete = False
        findings.cards.include(mark.cards)
        findings.voids.update(mark.voids)
        trusted = trust.checkpoints_since(mark.checkpoint, self._newest, self._key_name, findings)
        with (
            pins.pinned_heads(self._noting(trusted)) as pinned,
            planned(
                streams_to_check(mark, seal, slices, pins.pinned_streams(pinned)),
                count_commands=SURVEY in slices,
            ) as plan,
            spool() as marked,
        ):
            books, events = Books(chips=Counter(mark.chips)), mark.events + plan.new_events
            check_ledger(partial(self._check_parts, plan, marked), pinned, [], findings, books)
            findings.doubt_unsigned(events - self._signed_events)
            self._look_for_stray_commands(plan)
            check_rollups(findings, None if SURVEY in slices else self._days_since(mark))
            for first, last in checkpoint_blocks(slices, mark.checkpoint.number):
                trust.recheck_links(first, last, findings)
            findings.coverage += partial_coverage(mark, plan, slices)
            findings.coverage += shared_coverage(self._parts_by_machine)
            next_slice = (mark.next_slice + len(slices)) % SLICES
            sliced_on = self._today if slices else mark.sliced_on
            self._conclude(self._mark(events, books, next_slice, sliced_on), marked, seal, row)
        return findings

    def _noting(self, checkpoints: Iterable[Checkpoint]) -> Iterator[Checkpoint]:
        """Passes the checkpoints on, and remembers the last of them for the next mark."""
        last = None
        for last in checkpoints:
            yield last
        if last:
            self._checkpoint, self._signed_events = ChainEnd.at(last), last.events

    def _check_parts(
        self, plan: Plan, marked: Spool[Sequence[Values]], context: AuditContext
    ) -> Iterator[PartReport]:
        # Redis can be used only with the dealing key, since the site's prefix there comes from it.
        if self._key and is_worth_spreading(plan.events) and _has_dealing_key():
            # Another machine cannot read this one's files, so each part takes its pins along.
            jobs = (
                partial(audit_part, context.for_streams(part.since, part.until), part)
                for part in plan
            )
            audited = spread(jobs, plan.process_count(), self._key, self._parts_by_machine)
        else:
            audited = parallel.run(partial(audit_part, context), plan, plan.process_count())
        done = 0
        self._on_progress(done, plan.events)
        for part in audited:
            # A second pass, which looks only for payments that differ, must not count things twice.
            if not context.watched:
                marked.append(part.marked_streams)
                self._commands += part.commands
            if not self._findings.complete:
                part.report.books.transfers += stored_like(part.report.books.transfers)
            done += part.report.findings.events
            self._on_progress(done, plan.events)
            yield part.report

    def _look_for_stray_commands(self, plan: Plan) -> None:
        # A missing row and a stray one would cancel out in the count, so any fault in a projection
        # also calls for a search.
        if plan.commands is not None and (
            plan.commands != self._commands or self._findings.found("projection")
        ):
            for key_range in KEY_RANGES:
                for strays in stray_accepted_commands(key_range):
                    report(strays, self._findings)

    def _days_since(self, mark: Mark) -> range:
        """The UTC days that may have been rolled up since the mark, with the day before it."""
        first, last = sorted((mark.at // clock.DAY, self._today))
        return range(first - 1, last + 1)

    def _mark(self, events: int, books: Books, next_slice: int, sliced_on: int) -> Mark:
        return Mark(
            circumstances=self._circumstances,
            at=self._began,
            events=events,
            commands=self._commands,
            chips={account: cents for account, cents in books.chips.items() if cents},
            cards=self._findings.cards,
            voids=dict(self._findings.voids),
            checkpoint=self._checkpoint,
            signed_events=self._signed_events,
            next_slice=next_slice,
            sliced_on=sliced_on,
        )

    def _conclude(
        self,
        mark: Mark,
        marked: Spool[Sequence[Values]],
        seal: rows.Seal | None,
        replacing: StoredMark | None,
    ) -> None:
        if self._findings.fault_count:
            rows.withdraw()
        elif self._key and seal:
            rows.leave(mark, self._key, (row for part in marked for row in part), seal, replacing)


def _key_for_marks() -> Ed25519PrivateKey | None:
    """The key that signs marks, or None. A complete audit needs none, so a lost key is no error."""
    with suppress(UnusableError, OSError):
        # A site's first signing key is made only beside its dealing key, and so never in a data
        # folder that was mistyped.
        if stored.existing_key() or _has_dealing_key():
            return stored.current_key()
    return None


def _has_dealing_key() -> bool:
    with suppress(DealingKeyError):
        return bool(dealer())
    return False
