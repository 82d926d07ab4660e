"""A table's shoes, worked out from the rounds that were dealt from them."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef

from casino.console.queries.paging import newest_first
from ledger.models import Event
from tables.blackjack.cards import RANKS, Shoe
from tables.blackjack.events import ShoeShuffled
from tables.models import Round
from tables.reading.paging import Page
from tables.streams.table import table_stream

ROUNDS_READ = 120  # More than the longest shoe lasts: eight decks, at four cards a round.


@dataclass
class ShoeRun:
    first: Round
    last: Round
    rounds: int
    staked: int
    revenue: int


def shoes_of(table: str, before: str) -> Page[ShoeRun]:
    shuffled = Event.objects.filter(
        stream=table_stream(table), version=OuterRef("first_version") - 1, type=ShoeShuffled.type
    )
    rounds = Round.objects.filter(table=table).annotate(fresh=Exists(shuffled))
    page = newest_first(rounds, "number", before, size=ROUNDS_READ)
    shoes: list[ShoeRun] = []
    run: list[Round] = []
    for round in page.rows:
        run.append(round)
        if round.fresh:  # type: ignore[attr-defined]
            staked, net = sum([r.staked for r in run]), sum([r.net for r in run])
            shoes.append(ShoeRun(round, run[0], len(run), staked, -net))
            run = []
    # A shoe that began before these rounds is left whole for the next page.
    return Page(shoes, str(shoes[-1].first.number) if page.next and shoes else page.next)


def ranks_left(shoe: Shoe) -> dict[str, int]:
    return {rank: sum(shoe[position :: len(RANKS)]) for position, rank in enumerate(RANKS)}
