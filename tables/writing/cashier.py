"""The casino's own payments: welcome chips, top-ups and staff's adjustments."""

from ledger.wallets import commands
from ledger.wallets.decide import WELCOME_CENTS
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream
from tables.writing.unit import unit_of_work


def welcome(player: int, cents: int = WELCOME_CENTS) -> WalletState:
    return _run(player, commands.Welcome(cents))


def top_up(player: int, minimum_bet: int) -> WalletState:
    return _run(player, commands.TopUp(minimum_bet))


def adjust(
    player: int,
    cents: int,
    actor: int | None,
    reason: str,
    round: str | None,
    approver: int | None = None,
) -> WalletState:
    return _run(player, commands.Adjust(cents, actor, reason, round, approver))


def _run(player: int, command: commands.Command) -> WalletState:
    with unit_of_work() as work:
        work.run(wallet := work.lock(WalletStream, player), command)
    return wallet.state
