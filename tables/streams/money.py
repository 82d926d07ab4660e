"""Ties the game to the wallets: what a table event pays, and what a wallet may stake."""

from ledger.wallets import events as wallet
from ledger.wallets.protection import limit_day
from ledger.wallets.state import Purse
from tables.blackjack import events as e
from tables.blackjack.legality import Funds
from tables.blackjack.state import Table

Paying = e.Staked | e.Settled | e.BetsReturned | e.StakesRefunded


def payment(event: Paying, table: Table, day: str) -> wallet.Payment:
    """The wallet's side of a table event. `table` is as the event leaves it."""
    if isinstance(event, e.Settled):
        return wallet.StakeSettled(
            amount=event.paid,
            stake=event.stake,
            day=day,
            table=table.id,
            round=table.round,
            event=table.version,
        )
    kind = wallet.StakeHeld if isinstance(event, e.Staked) else wallet.StakeReturned
    return kind(amount=event.amount, table=table.id, round=table.round, event=table.version)


def funds(purse: Purse, now: int) -> Funds:
    allowance = purse.allowance(now, limit_day(purse.terms, now)) if purse.terms.limits else None
    return Funds(purse.balance, allowance, purse.terms.excluded(now))
