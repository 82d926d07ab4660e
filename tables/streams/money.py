"""Ties the game to the wallets: what a table event pays, and what a wallet may stake."""

from collections.abc import Iterable, Mapping
from typing import TypeGuard, assert_never

from ledger.wallets import events as wallet
from ledger.wallets.state import WalletState, limit_day
from ledger.wallets.stream import WalletStream
from tables.blackjack import events as e
from tables.blackjack.legality import Funds
from tables.blackjack.state import Table

Paying = e.Staked | e.Settled | e.BetsReturned | e.StakesRefunded | e.StackSet
_PAYING_KINDS = frozenset(kind for kind in e.EVENTS if issubclass(kind, Paying))


def pays(event: e.Event) -> TypeGuard[Paying]:
    """Whether the event moves chips. For the many that do not, `isinstance` is much slower."""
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
