"""The floor as it stands: tables, players and the chips that they are owed."""

from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from casino.console.queries.paging import SIZE
from ledger import clock
from ledger.models import Wallet
from tables import models

PRESENT_FOR = 5 * clock.MINUTE
_SWEEP_GRACE = 2 * clock.SECOND


@dataclass
class FloorStatus:
    paused: bool
    tables: int  # Only those with a clock running.
    overdue: int
    players: int
    balance: int
    held: int

    @property
    def owed(self) -> int:
        return self.balance + self.held


def is_paused() -> bool:
    return models.Casino.objects.filter(paused=True).exists()


def overdue_before() -> int:
    """Deadlines before this time are overdue. The sweep is allowed a moment to act on each."""
    return clock.now() - _SWEEP_GRACE


def status(players: Q) -> FloorStatus:
    now = clock.now()
    clocks = models.Table.objects.filter(deadline__isnull=False).aggregate(
        tables=Count("deadline"), overdue=Count("deadline", filter=Q(deadline__lt=overdue_before()))
    )
    present = Q(held__gt=0) | Q(at__gt=now - PRESENT_FOR, version__gt=1)
    wallets = Wallet.objects.filter(players).aggregate(
        present=Count("player", filter=present),
        balances=Sum("balance", default=0),
        stakes=Sum("held", default=0),
    )
    return FloorStatus(is_paused(), *clocks.values(), *wallets.values())


def set_aside() -> list[models.SetAside]:
    return list(models.SetAside.objects.filter(retry_at__gt=0).order_by("table")[:SIZE])
