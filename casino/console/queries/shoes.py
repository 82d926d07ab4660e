"""A table's shoes, worked out from the rounds that were dealt from them."""

from dataclasses import dataclass

from casino.console.queries.paging import newest_first
from ledger import store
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
