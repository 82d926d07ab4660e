"""Checks that a wallet's stakes kept to its limits, breaks and suspensions.

A stake states its day, and `at - ahead` is the clock that judged it. Release 0.1.0 wrote neither
`day` nor `ahead`, so its stakes are faults only if no day that they may have had allows them.
"""

from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec import Struct

from casino.proof.checks.findings import in_chips
from casino.proof.checks.fold import Fold
from ledger import clock
from ledger.chain import Entry
from ledger.wallets import events as e
from ledger.wallets.state import LOOSENING_DELAY, WIDEST_ZONE_GAP, WalletState, is_looser
from tables.blackjack.state import round_id

UNDATED = "That daily limits allowed stakes whose day or time the ledger does not show"

_MOST_BEHIND_UTC, _MOST_AHEAD_OF_UTC = 12 * clock.HOUR, 14 * clock.HOUR


class _Replacement(NamedTuple):
    """Bets that were just returned. As much may be bet again by the same command, at any limit."""

    table: str = ""
    next_event: int = 0
    now: int = 0
    cents: int = 0


class _Change(NamedTuple):
    """A change of a limit, which the wallet's next event may complete."""

    continued_by: tuple[int, int, e.LimitKind, e.Setter]  # A version, a time, and which limit.
    before: int | None


class _Memory(Struct, array_like=True):
    """What the check needs of a wallet's earlier events, besides its state."""

    at: int = 0
    dated_by: str | None = None  # This is the table of the first payment that was dated `at`.
    replacement: _Replacement = _Replacement()
    change: _Change | None = None


class ProtectionCheck:
    def __init__(self, fold: Fold) -> None:
        self._fold = fold
        self.memory = (
            msgspec.json.decode(fold.bookmark.memory, type=_Memory) if fold.bookmark else _Memory()
        )

    def check(self, entry: Entry, event: e.AnyEvent, before: WalletState) -> None:
        now = entry.at - (event.ahead or 0)
        if entry.at != self.memory.at:
            self.memory.at = entry.at
            self.memory.dated_by = event.table if isinstance(event, e.Payment) else None
        if type(event) is e.StakeHeld:
            self._check_exclusion(entry.version, event, before, now)
            if before.terms.limits:
                self._check_limits(entry.version, event, before, now)
        elif type(event) is e.StakeReturned:
            self.memory.replacement = _Replacement(event.table, event.event + 1, now, event.amount)
        elif type(event) is e.StakeSettled and before.terms.limits:
            if self._shows_the_clock(event) and not _may_be(event.day, now):
                self._report_day(entry.version, event.day)
        elif type(event) is e.LimitSet:
            self._check_change(entry.version, event, before, now)
        elif type(event) is e.ChipsTransferred and event.amount > 0:
            self._check_exclusion(entry.version, event, before, now)

    def _check_exclusion(
        self, version: int, event: e.StakeHeld | e.ChipsTransferred, before: WalletState, now: int
    ) -> None:
        if before.terms.excluded(now):
            when = "while the player was suspended" if before.terms.suspended else "during a break"
            when = "after the account was closed" if before.terms.closed else when
            self._fold.fault("limit", f"{_described(event)} was accepted {when}.", version)

    def _check_limits(
        self, version: int, stake: e.StakeHeld, before: WalletState, now: int
    ) -> None:
        if self._only_replaces(stake, now):
            return
        if stake.day:
            self._check_day(version, stake.day, before, now)
            if fault := _excess(stake, before, now, stake.day):
                self._fold.fault("limit", fault, version)
            return
        day = before.terms.day
        on_a_new_day = _excess(stake, before, now, "a new day")
        on_that_day = _excess(stake, before, now, day) if _may_be(day, now) else on_a_new_day
        if on_that_day and on_a_new_day and self._shows_the_clock(stake):
            self._fold.fault("limit", on_a_new_day, version)
        elif on_that_day or on_a_new_day:
            self._fold.findings.doubt(UNDATED, f"{self._fold.name} version {version}")

    def _only_replaces(self, stake: e.StakeHeld, now: int) -> bool:
        table, next_event, returned_at, cents = self.memory.replacement
        if (table, next_event, returned_at) != (stake.table, stake.event, now):
            return False
        self.memory.replacement = _Replacement(table, next_event + 1, now, cents - stake.amount)
        return stake.amount <= cents

    def _shows_the_clock(self, payment: e.Payment) -> bool:
        """Whether the payment's date, less its `ahead`, is surely the time when it was decided.

        When the clock went back, release 0.1.0 kept the wallet's last date without saying so. But
        it never decided a command earlier than the last event of the same table.
        """
        return bool(payment.ahead) or payment.table == self.memory.dated_by

    def _check_day(self, version: int, day: str, before: WalletState, now: int) -> None:
        """A wrong day would start the limits afresh, so it is a fault too."""
        last = _utc_midnight(before.terms.day)
        # The site keeps a wallet's later day unless it is too far ahead for any time zone.
        must_be_kept = last is not None and last <= now + WIDEST_ZONE_GAP - _MOST_BEHIND_UTC
        if not _may_be(day, now) or (must_be_kept and day < before.terms.day):
            self._report_day(version, day)

    def _report_day(self, version: int, day: str) -> None:
        message = f"This is counted on {day}, which no time zone allows for it."
        self._fold.fault("limit", message, version)

    def _check_change(
        self, version: int, change: e.LimitSet, before: WalletState, now: int
    ) -> None:
        limit = before.terms.set_by(change.setter, change.kind)
        in_force, soonest = limit.at(now), now + LOOSENING_DELAY
        if limit.waits(now) and not is_looser(change.value, limit.value):
            # The change replaces a rise that was already waiting, and keeps its time.
            soonest = min(soonest, limit.effective_at)
        name = f"The {change.setter}'s {change.kind} limit"
        # Two events of one moment are one change, such as a first limit that is lower until
        # midnight. It is looser only if it is looser than what came before both.
        earlier, which = in_force, (now, change.kind, change.setter)
        if self.memory.change and self.memory.change.continued_by == (version, *which):
            earlier = self.memory.change.before
        self.memory.change = _Change((version + 1, *which), earlier)
        if change.before != in_force:
            message = f"{name} was {_limit(in_force)}, but this says {_limit(change.before)}."
            self._fold.fault("limit", message, version)
        elif is_looser(change.value, earlier) and change.effective_at < soonest:
            message = (
                f"{name} went from {_limit(earlier)} to {_limit(change.value)} without waiting "
                f"{LOOSENING_DELAY // clock.HOUR} hours."
            )
            self._fold.fault("limit", message, version)


def _excess(stake: e.StakeHeld, before: WalletState, now: int, day: str) -> str | None:
    """What is wrong with the stake if it was made on `day`, or None if the limits allowed it."""
    allowance = before.allowance(now, day)
    if allowance is None or stake.amount <= allowance:
        return None
    left = in_chips(max(allowance, 0))
    return f"{_described(stake)} was accepted when the daily limits allowed only {left} more."


def _described(event: e.StakeHeld | e.ChipsTransferred) -> str:
    if isinstance(event, e.ChipsTransferred):
        return f"A transfer of {in_chips(event.amount)} into the wallet"
    return f"A stake of {in_chips(event.amount)} in round {round_id(event.table, event.round)}"


def _limit(cents: int | None) -> str:
    return "none" if cents is None else in_chips(cents)


def _may_be(day: str, now: int) -> bool:
    """Whether the site could count a stake made at `now` on `day`, in some time zone."""
    midnight = _utc_midnight(day)
    earliest, latest = now - _MOST_BEHIND_UTC, now + WIDEST_ZONE_GAP + _MOST_AHEAD_OF_UTC
    return midnight is not None and earliest - clock.DAY < midnight <= latest


@lru_cache(maxsize=64)
def _utc_midnight(day: str) -> int | None:
    """None unless the day is spelled as the site spells it, since days are compared as text."""
    try:
        midnight = datetime.fromisoformat(day).replace(tzinfo=UTC)
    except ValueError:
        return None
    return clock.from_datetime(midnight) if midnight.date().isoformat() == day else None
