"""Checks one ended round now, in three queries whatever the number of players."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import msgspec

from casino.proof.checks.books import BUCKETS, Books, StatedPayment
from casino.proof.checks.findings import Fault, Findings, field_text, in_chips
from casino.proof.checks.fold import Fold
from casino.proof.checks.redeal import Redeal, is_one_round
from ledger import clock, store
from ledger.chain import GENESIS, Entry
from ledger.codec import encode
from ledger.wallets import events as wallet
from ledger.wallets.stream import WalletStream, wallet_stream
from tables import models
from tables.streams.table import table_stream

# A wallet's event is never dated before the table's, and after it only if clocks disagree.
_CLOCK_SKEW = 5 * clock.MINUTE
_MOST_AT_ONCE = 10_000
_UNFINISHED = "Another fault keeps the round from being played again to its end."


class CheckResult(NamedTuple):
    ok: bool | None  # None if it can be neither proved nor disproved.
    explanation: str


class RoundPayment(NamedTuple):
    """A wallet's event for the round. `event` has the amount, and the balance after it."""

    player: int
    entry: Entry
    event: wallet.AnyPayment


class RoundCheck(NamedTuple):
    chain: CheckResult
    proof: CheckResult
    payout: CheckResult
    movements: list[RoundPayment]


def check_round(round: models.Round) -> RoundCheck:
    before, entries, after = _entries_around(round)
    dealt, _, _ = _replay(round, before, entries, from_seed=True)
    # Replay again with the cards as shown, so that a bad seed does not also fail the payout.
    paid, books, fold = _replay(round, before, entries, from_seed=False)
    if after:
        fold.follow(after)
    last_payments = {payment.player: payment.event for payment in sorted(books.owed)}
    times = [entry.at for entry in entries if isinstance(entry.at, int) and entry.at > 0]
    since = min([*times, round.ended_at])
    found = movements_of(
        round.book, round.table, round.number, last_payments, since, round.ended_at
    )
    # Only payments for this round's own events count. Others may carry its number: bets from before
    # it was reopened under new rules, or a room's change to a stack after it ended.
    versions = range(round.first_version, round.last_version + 1)
    movements = [movement for movement in found if movement.event.event in versions]
    for player, entry, event in movements:
        books.wallet_books(StatedPayment.of(round.book, player, event), entry.version)
    books.report_payments(paid)
    settlements = [each for each in books.owed if each.type == wallet.StakeSettled.type]
    if round.net != (net := sum([each.amount - each.stake for each in settlements])):
        stated, due = field_text("net", round.net), in_chips(net)
        paid.fault("payment", f"The summary's net is {stated}, but the events give {due}.")
    if not is_one_round(entries):
        paid.fault("chain", "The events do not run from the round's opening to its end.")
    chained = f"All {len(entries)} events hash to their place in the table's chain."
    settled = f"Every move was legal, and the wallets hold exactly its {len(movements)} payments."
    return RoundCheck(
        _result_of(paid.found("chain", "format"), chained),
        _proof(dealt),
        _payout(paid, settled),
        movements,
    )


def movements_of(
    book: str, table: str, number: int, last_payments: Mapping[int, int], since: int, until: int
) -> list[RoundPayment]:
    """The wallet events of a round that ran from `since` to `until`, in order.

    `last_payments` has, by player, the version of the last table event that moved their chips.
    """
    movements = _movements_between(book, table, number, last_payments, since, until + _CLOCK_SKEW)
    if last_payments.items() <= {(each.player, each.event.event) for each in movements}:
        return movements
    # A clock that was once ahead leaves a wallet dated later than the table, by any amount.
    return _movements_between(book, table, number, last_payments, since, clock.NEVER)


def _movements_between(
    book: str, table: str, number: int, players: Collection[int], since: int, until: int
) -> list[RoundPayment]:
    streams = {wallet_stream(player, book): player for player in players}
    edges = store.versions_at([(name, moment) for name in streams for moment in (since - 1, until)])
    spans = [
        store.Span(name, before + 1, last)
        for name, before, last in zip(streams, edges[::2], edges[1::2], strict=True)
    ]
    if sum([span.last - span.first for span in spans]) <= _MOST_AT_ONCE:
        entries = chain.from_iterable(store.read_spans(spans))
    else:
        entries = chain.from_iterable(store.read(*span) for span in spans)
    mention = f'"table":{encode(table).decode()},"round":{number},'
    found = _payments(entry for entry in entries if mention in str(entry.payload))
    movements = [
        RoundPayment(streams[entry.stream], entry, event)
        for entry, event in found
        if (event.table, event.round) == (table, number)
    ]
    return sorted(movements, key=lambda movement: movement.event.event)


def _payments(entries: Iterable[Entry]) -> Iterator[tuple[Entry, wallet.AnyPayment]]:
    for entry in entries:
        try:
            event = WalletStream.codec.decode(entry.type, entry.payload)
        except (KeyError, msgspec.DecodeError, RecursionError):
            continue  # An unreadable event is reported later, as a missing payment.
        if isinstance(event, wallet.AnyPayment):
            yield entry, event


def _entries_around(round: models.Round) -> tuple[bytes, list[Entry], Entry | None]:
    """The hash before the round, its events, and the event after it."""
    first, last = round.first_version, round.last_version
    around = store.read(table_stream(round.table), first - 1, last + 1)
    entries = {entry.version: entry for entry in around}
    before, after = entries.pop(first - 1, None), entries.pop(last + 1, None)
    return before.hash if before else GENESIS, list(entries.values()), after


def _replay(
    round: models.Round, before: bytes, entries: list[Entry], *, from_seed: bool
) -> tuple[Findings, Books, Fold]:
    findings, books = Findings(), Books(watched=range(BUCKETS))
    fold = Fold(table_stream(round.table), findings, round.first_version - 1, before)
    Redeal(fold, books, one_round=True, from_seed=from_seed).read(entries)
    return findings, books, fold


def _proof(dealt: Findings) -> CheckResult:
    if faults := dealt.found("proof"):
        return _result_of(faults, "")
    if dealt.rounds:
        return CheckResult(True, "The seed matches the commitment, and deals these very cards.")
    if dealt.fault_count:
        return CheckResult(None, _UNFINISHED)
    return CheckResult(None, "The round has no seed: it was voided after the dealing key was lost.")


def _payout(paid: Findings, if_sound: str) -> CheckResult:
    faults = paid.found("play", "payment")
    if faults or not paid.fault_count:
        return _result_of(faults, if_sound)
    return CheckResult(None, _UNFINISHED)


def _result_of(faults: list[Fault], if_sound: str) -> CheckResult:
    if not faults:
        return CheckResult(True, if_sound)
    first = faults[0]
    return CheckResult(
        False, f"Version {first.version}: {first.message}" if first.version else first.message
    )
