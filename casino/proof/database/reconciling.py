"""Compares projections with their streams while play goes on.

Rows are first compared with no lock at all. Play that came after the cut makes some of them differ,
so those streams alone are brought up to date and compared again, under a guard.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager

from casino.proof.checks.findings import Findings
from casino.proof.checks.fold import Fold, StreamMark
from casino.proof.database.projections import (
    Difference,
    Edges,
    differences,
    edges_of,
    forget_rows,
)
from casino.proof.marks.bookmarks import resume
from ledger import store
from tables.models import AcceptedCommand

NOT_COMPARED = "The projections of streams that are broken"


class Reconciler(ABC):
    """Compares the projections of one part of the plan. Audit and rebuild each subclass it."""

    acts_on_outdated_rows = False

    def __init__(self, findings: Findings) -> None:
        self.findings = findings
        self._folds: dict[str, Fold] = {}
        # A stream that is listed here has had its rows compared up to these edges.
        self._since: dict[str, Edges] = {}
        self.commands = 0  # This counts the AcceptedCommand rows that the audited events call for.

    @abstractmethod
    def guard(self, folds: Sequence[Fold]) -> AbstractContextManager[object]:
        """A context in which these streams and their rows do not appear to change."""

    @abstractmethod
    def act(self, found: Sequence[Difference]) -> None:
        """Reports or repairs confirmed differences. It is called within the guard."""

    def accepts_loss(self, stream: str, loss: str) -> bool:
        return False

    def fold(self, name: str, mark: StreamMark | None = None) -> Fold:
        fold = self._folds[name] = Fold(name, self.findings)
        fold.on_window = self._reconcile_so_far
        if mark:
            resume(fold, mark)
        if fold.bookmark:
            self._since[name] = edges_of(fold)
        return fold

    def finish(self) -> None:
        """Compares the rest. Call it once the part's streams have all been read up to the cut."""
        everyone = list(self._folds.values())
        suspects = {each.stream for each in self._last_differences(everyone)}
        for fold in everyone:
            self._count_commands(fold)
        if folds := [fold for fold in everyone if fold.name in suspects]:
            # Most new events are read before the locks are taken, so play is held up only briefly.
            self._catch_up(folds)
            with self.guard(folds):
                self._catch_up(folds)
                found = self._last_differences(folds)
                cut_off = {each.stream for each in found if self._shows_lost_tail(each)}
                self.act([each for each in found if each.stream not in cut_off])
        for fold in everyone:
            if fold.broken:
                self.findings.doubt(NOT_COMPARED, fold.name)

    def _last_differences(self, folds: Sequence[Fold]) -> list[Difference]:
        outdated = self.acts_on_outdated_rows
        saved, since = _saved(folds), self._since
        whole = [fold for fold in saved if fold.name not in since]
        found = list(differences(whole, None, None, outdated=outdated))
        for fold in saved:
            if fold.name in since:
                found += differences([fold], since[fold.name], None, outdated=outdated)
        return found

    def _count_commands(self, fold: Fold) -> None:
        rows = fold.writes.rows.get(AcceptedCommand, [])
        self.commands += sum(last_version > fold.booked_version for *_, last_version in rows)

    def _reconcile_so_far(self, fold: Fold) -> None:
        if fold.broken:
            fold.drop_rows()
            return
        since, until = self._since.get(fold.name), edges_of(fold)
        if any(differences([fold], since, until)):
            with self.guard([fold]):
                self.act(list(differences([fold], since, until)))
        self._count_commands(fold)
        forget_rows(fold)
        self._since[fold.name] = until

    def _catch_up(self, folds: Sequence[Fold]) -> None:
        ends = store.last_versions([fold.name for fold in folds])
        # Events written since the audit began are folded, but not counted as audited.
        counted = self.findings.events
        for fold in folds:
            if not fold.broken and ends[fold.name] != fold.version:
                fold.on_window = lambda _: None
                fold.read(store.read(fold.name, fold.version + 1))
        self.findings.events = counted

    def _shows_lost_tail(self, found: Difference) -> bool:
        if not (found.projection.is_head and found.stored):
            return False
        fold, reached = self._folds[found.stream], found.stored[0]
        ahead = isinstance(reached, int) and reached > fold.version
        if not ahead or (found.due is None and fold.version):
            return False
        message = (
            f"The stream ends at version {fold.version}, but its row in {found.projection.table} "
            f"had reached {reached}: its tail has been cut off."
        )
        if self.accepts_loss(fold.name, message):
            return False
        fold.fault("chain", message, fold.version + 1)
        return True


def _saved(folds: Sequence[Fold]) -> list[Fold]:
    sound = [fold for fold in folds if not fold.broken]
    for fold in sound:
        if fold.stream:
            fold.stream.save_head()
    return sound
