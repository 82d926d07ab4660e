"""Ties the game to the wallets: what a table event pays, and what a wallet may stake."""

from collections.abc import Iterable, Mapping
from typing import TypeGuard, assert_never

from ledger.wallets import events as wallet
from ledger.wallets.events import AnyPayment
from ledger.wallets.state import WalletState, limit_day
from ledger.wallets.stream import StackStream, WalletStream
from ledger.work import Work
from tables.blackjack import events as e
from tables.blackjack.legality import Funds
from tables.blackjack.state import Table
from tables.streams.table import TableStream

Paying = e.Staked | e.Settled | e.BetsReturned | e.StakesRefunded | e.StackSet
_PAYING_KINDS = frozenset(kind for kind in e.EVENTS if issubclass(kind, Paying))


def pays(event: e.Event) -> TypeGuard[Paying]:
    """Whether the event moves chips. A set look-up is much faster here than `isinstance`."""
    return type(event) in _PAYING_KINDS


def payment(event: Paying, table: Table, day: str) -> wallet.AnyPayment:
    """The wallet's event for a table's event that moves chips. `table` is the state after it."""
    if isinstance(event, e.Settled):
        return wallet.StakeSettled(
            amount=event.paid,
            stake=event.stake,
            day=day,
            table=table.id,
            round=table.round,
            event=table.version,
        )
    if isinstance(event, e.Staked):
        return wallet.StakeHeld(
            amount=event.amount, day=day, table=table.id, round=table.round, event=table.version
        )
    if isinstance(event, (e.BetsReturned, e.StakesRefunded)):
        return wallet.StakeReturned(
            amount=event.amount, table=table.id, round=table.round, event=table.version
        )
    if isinstance(event, e.StackSet):
        return wallet.StackChanged(
            amount=event.amount, table=table.id, round=table.round, event=table.version
        )
    assert_never(event)


def funds(state: WalletState, now: int) -> Funds:
    terms = state.terms
    allowance = state.allowance(now, limit_day(terms, now)) if terms.limits else None
    return Funds(state.balance, allowance, terms.excluded(now))


def funds_at(table: Table, state: WalletState, now: int) -> Funds:
    """What a player may stake at this table. `state` is their wallet in the house's book.

    A room's table knows its members' stacks, and takes only a break or suspension from the wallet.
    """
    if table.seating is None:
        return funds(state, now)
    return Funds(table.free_chips(state.player), excluded=state.terms.excluded(now))


def stakes_for_excluded(
    events: Iterable[e.Event], wallets: Mapping[int, WalletStream], now: int
) -> bool:
    """Whether any of the events stakes the chips of a player who may not stake at present."""
    return any(
        pays(event)
        and isinstance(event, e.Staked)
        and wallets[event.player].state.terms.excluded(now)
        for event in events
    )


def held_at(table: Table, state: WalletState) -> int:
    """What the player has staked on open rounds, in this table's book."""
    if table.seating is None:
        return state.held
    return 0 if table.stage == "ended" else table.staked_by(state.player)


class Payments:
    def __init__(self, wallets: Mapping[int, WalletStream], now: int) -> None:
        """Pays a batch's events to wallets or stacks. The caller has locked `wallets`."""
        self._wallets, self._now = wallets, now
        # Payments to stacks wait for `pay_stacks`, so that they share one query. Each is kept with
        # its stack's key and the date of the table's event.
        self._to_stacks: list[tuple[tuple[str, int], AnyPayment, int]] = []

    def make(self, event: Paying, stream: TableStream) -> None:
        """Pays for the event that was just appended to the stream."""
        table = stream.state
        if table.seating:
            paid = payment(event, table, day="")
            self._to_stacks.append(((table.book, event.player), paid, stream.at))
        else:
            wallet = self._wallets[event.player]
            paid = payment(event, table, limit_day(wallet.state.terms, self._now))
            wallet.pay(paid, self._now, not_before=stream.at)

    def pay_stacks(self, work: Work) -> None:
        if self._to_stacks:
            stacks = work.take(StackStream, {key for key, _, _ in self._to_stacks})
            for key, paid, not_before in self._to_stacks:
                stacks[key].pay(paid, self._now, not_before)
