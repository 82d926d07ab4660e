"""Sets daily limits, breaks and suspensions. `seen` is the revision that the caller last read."""

from collections.abc import Mapping

from ledger import clock
from ledger.refusals import unless_already_so
from ledger.stream import last_notable
from ledger.wallets import commands
from ledger.wallets import events as e
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream, read_wallet_state, wallet_stream
from tables.writing.unit import unit_of_work


def revision(player: int) -> int:
    return last_notable(wallet_stream(player), e.LimitSet.type, e.SuspensionChanged.type)


def set_limits(
    player: int,
    values: Mapping[e.LimitKind, int | None],
    setter: e.Setter,
    actor: int | None,
    reason: str = "",
    seen: int | None = None,
) -> WalletState:
    return change(player, commands.SetLimits(values, setter, actor, reason), seen)


def take_break(player: int, duration: int) -> WalletState:
    """Starts a break. If a longer one is already running, that one still holds."""
    with unless_already_so():
        change(player, commands.TakeBreak(clock.now() + duration))
    return read_wallet_state(player)


def set_suspended(
    player: int,
    suspended: bool,
    actor: int | None,
    reason: str,
    setter: e.Imposer = "operator",
    seen: int | None = None,
) -> WalletState:
    return change(player, commands.SetSuspended(suspended, setter, actor, reason), seen)


def change(player: int, command: commands.Command, seen: int | None = None) -> WalletState:
    with unit_of_work() as work:
        wallet = work.lock(WalletStream, player)
        work.expect(seen, revision(player))
        work.run(wallet, command)
    return wallet.state
