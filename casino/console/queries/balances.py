"""Wallets at a past moment, as their own events state them."""

from django.db.models import Exists, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum, TextField
from django.db.models import Value as Constant
from django.db.models.expressions import RawSQL
from django.db.models.functions import Cast, Concat
from msgspec import Struct, json

from casino.accounts.records.statement import MOVEMENTS
from ledger.models import Event, Wallet

# Time never goes back within a stream, so each wallet's is bisected without an index on time.
_MIDDLE = "(low + high + 1) / 2"
_REACHED = (
    "(SELECT e.at FROM ledger_event e"
    f" WHERE e.stream = 'wallet:' || ledger_wallet.player_id AND e.version = {_MIDDLE}) < %s"
)
_VERSION_BEFORE = (
    "WITH RECURSIVE bounds (low, high) AS (SELECT 0, ledger_wallet.version UNION ALL"
    f" SELECT CASE WHEN {_REACHED} THEN {_MIDDLE} ELSE low END,"
    f" CASE WHEN {_REACHED} THEN high ELSE {_MIDDLE} - 1 END FROM bounds WHERE low < high"
    ") SELECT max(low) FROM bounds"
)


class Owed(Struct):
    balance: int = 0
    held: int = 0

    @property
    def total(self) -> int:
        return self.balance + self.held


_decode = json.Decoder(Owed).decode


def owed_before(moment: int, players: Q) -> Owed:
    """A wallet that has not moved since needs no search, nor does one that was opened later."""
    wallets = Wallet.objects.filter(players)
    resting = wallets.filter(at__lt=moment)
    owed = Owed(**resting.aggregate(balance=Sum("balance", default=0), held=Sum("held", default=0)))
    for payload in _last_movements(wallets.filter(at__gte=moment), moment).iterator():
        stated = _decode(payload or "{}")
        owed = Owed(owed.balance + stated.balance, owed.held + stated.held)
    return owed


def _last_movements(wallets: QuerySet[Wallet], moment: int) -> QuerySet[Wallet, str | None]:
    stream = Concat(
        Constant("wallet:"), Cast(OuterRef("player_id"), TextField()), output_field=TextField()
    )
    own = Event.objects.filter(stream=stream)
    reached = RawSQL(_VERSION_BEFORE, (moment, moment), output_field=IntegerField())
    movements = own.filter(version__lte=reached, type__in=MOVEMENTS)
    return (
        wallets.filter(Exists(own.filter(version=1, at__lt=moment)))
        .annotate(stated=Subquery(movements.order_by("-version").values("payload")[:1]))
        .values_list("stated", flat=True)
    )
