"""Wallets at a past moment, as their own events state them."""

from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery, Sum, TextField
from django.db.models import Value as Constant
from django.db.models.functions import Cast, Concat
from msgspec import Struct, json

from casino.accounts.records.statement import MOVEMENTS
from ledger.models import Event, Wallet
from ledger.store import VersionAt


class ChipsOwed(Struct):
    balance: int = 0
    held: int = 0

    @property
    def total(self) -> int:
        return self.balance + self.held


_decode = json.Decoder(ChipsOwed).decode


def owed_before(moment: int, players: Q) -> ChipsOwed:
    """Sums what players were owed just before `moment`. Only wallets used since are searched."""
    wallets = Wallet.objects.filter(players)
    resting = wallets.filter(at__lt=moment)
    owed = ChipsOwed(
        **resting.aggregate(balance=Sum("balance", default=0), held=Sum("held", default=0))
    )
    for payload in _last_movements(wallets.filter(at__gte=moment), moment).iterator():
        stated = _decode(payload or "{}")
        owed = ChipsOwed(owed.balance + stated.balance, owed.held + stated.held)
    return owed


def _last_movements(wallets: QuerySet[Wallet], moment: int) -> QuerySet[Wallet, str | None]:
    stream = Concat(
        Constant("wallet:"), Cast(OuterRef("player_id"), TextField()), output_field=TextField()
    )
    own = Event.objects.filter(stream=stream)
    movements = own.filter(version__lte=VersionAt(stream, moment - 1), type__in=MOVEMENTS)
    return (
        wallets.filter(Exists(own.filter(version=1, at__lt=moment)))
        .annotate(stated=Subquery(movements.order_by("-version").values("payload")[:1]))
        .values_list("stated", flat=True)
    )
