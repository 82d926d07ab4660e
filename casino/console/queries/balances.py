"""Wallets at a past moment, as their own events state them."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import Q, Sum
from msgspec import Struct

from casino.accounts.records.statement import MOVEMENTS
from ledger import store
from ledger.chain import Entry
from ledger.models import Wallet
from ledger.wallets.stream import WalletStream, wallet_stream

_WALLETS_AT_ONCE = 500


class ChipsOwed(Struct):
    balance: int = 0
    held: int = 0

    @property
    def total(self) -> int:
        return self.balance + self.held


def owed_before(moment: int, players: Q) -> ChipsOwed:
    """Sums what players were owed just before `moment`. Only wallets used since are searched."""
    wallets = Wallet.objects.filter(players)
    resting = wallets.filter(at__lt=moment)
    owed = ChipsOwed(
        **resting.aggregate(balance=Sum("balance", default=0), held=Sum("held", default=0))
    )
    used_since = wallets.filter(at__gte=moment).values_list("player_id", flat=True).iterator()
    while streams := list(map(wallet_stream, islice(used_since, _WALLETS_AT_ONCE))):
        for movement in _last_movements(streams, moment):
            stated = WalletStream.codec.decode(movement.type, movement.payload)
            owed = ChipsOwed(owed.balance + stated.balance, owed.held + stated.held)
    return owed


def _last_movements(streams: list[str], moment: int) -> Iterator[Entry]:
    versions = store.versions_at([(stream, moment - 1) for stream in streams])
    for last in store.read_each(zip(streams, versions, strict=True)):
        if last.type in MOVEMENTS:
            yield last
        else:
            yield from islice(store.read_back(last.stream, last.version, MOVEMENTS), 1)
