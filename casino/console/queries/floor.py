"""The floor as it stands: tables, their shoes, players and the chips that they are owed."""

from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from ledger import clock, store
from ledger.models import Wallet
from tables import models
from tables.blackjack.cards import RANKS, Shoe
from tables.blackjack.events import ShoeShuffled
from tables.models import Round
from tables.reading.paging import SIZE, Page, newest_first
from tables.streams.table import table_stream

PRESENT_FOR = 5 * clock.MINUTE
_SWEEP_GRACE = 2 * clock.SECOND


@dataclass
class FloorStatus:
    paused: bool
    tables: int  # Only tables with a clock running are counted.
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


# This exceeds the rounds in the longest shoe, which has eight decks and deals four cards a round.
ROUNDS_READ = 120


@dataclass
class ShoeRun:
    first: Round
    last: Round
    rounds: int
    staked: int
    revenue: int


def shoes_of(table: str, before: str) -> Page[ShoeRun]:
    page = newest_first(Round.objects.filter(table=table), "number", before, size=ROUNDS_READ)
    preceding = store.read_each((table_stream(table), r.first_version - 1) for r in page.rows)
    fresh = {entry.version + 1 for entry in preceding if entry.type == ShoeShuffled.type}
    shoes: list[ShoeRun] = []
    run: list[Round] = []
    for round in page.rows:
        run.append(round)
        if round.first_version in fresh:
            staked, net = sum([r.staked for r in run]), sum([r.net for r in run])
            shoes.append(ShoeRun(round, run[0], len(run), staked, -net))
            run = []
    # A shoe that began before these rounds is left whole for the next page.
    return Page(shoes, str(shoes[-1].first.number) if page.next and shoes else page.next)


def ranks_left(shoe: Shoe) -> dict[str, int]:
    return {rank: sum(shoe[position :: len(RANKS)]) for position, rank in enumerate(RANKS)}
