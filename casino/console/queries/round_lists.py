"""Lists of ended rounds."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import (
    Case,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextField,
    Value,
    When,
)
from django.db.models.functions import Concat
from django.db.models.lookups import GreaterThan

from casino.console.queries.totals import Crowd
from ledger.models import Event, Player
from tables.blackjack.events import HandStood, InsurancePassed
from tables.blackjack.hands import Outcome
from tables.blackjack.state import round_id
from tables.models import Round, Seat
from tables.models.projections import OUTCOME_BITS
from tables.streams.table import table_stream

WINS_SEARCHED = 1000
_ALSO_MATCHES: dict[Outcome, tuple[Outcome, ...]] = {
    "win": ("blackjack",),
    "lose": ("bust", "surrender"),
}
_SEATS = Seat.objects.filter(table=OuterRef("table"), number=OuterRef("number"))


def with_shares(rounds: QuerySet[Round], player: Player | None) -> QuerySet[Round]:
    """Adds `share_net` and the like, which are the player's own, or else the whole table's."""
    columns = ("staked", "net", "outcomes")
    if player is None:
        return rounds.annotate(**{f"share_{name}": F(name) for name in (*columns, "timed_out")})
    seat = _SEATS.filter(player=player)
    # A seat does not record who ran out of time, so the events of such rounds are asked.
    moves_made_for_them = Event.objects.filter(
        stream=Concat(Value(table_stream("")), OuterRef("table"), output_field=TextField()),
        version__range=(OuterRef("first_version"), OuterRef("last_version")),
        type__in=(HandStood.type, InsurancePassed.type),
        payload__contains=f'"player":{player.pk},',
    ).filter(payload__contains='"automatic":true')
    return rounds.annotate(
        **{f"share_{name}": Subquery(seat.values(name)) for name in columns},
        share_timed_out=Case(When(timed_out=True, then=Exists(moves_made_for_them)), default=False),
    )


def ended_in(outcome: Outcome) -> Q:
    bits = sum(OUTCOME_BITS[kind] for kind in (outcome, *_ALSO_MATCHES.get(outcome, ())))
    return Q(GreaterThan(F("share_outcomes").bitand(bits), 0))


def played_by(crowd: Crowd) -> Q:
    return Q(Exists(_SEATS.filter(player__is_bot=crowd == "bots")))


def players_of(rounds: Sequence[Round]) -> list[dict[int, str]]:
    """For each round, its players' names by their ids."""
    names: dict[tuple[str, int], dict[int, str]] = {(r.table, r.number): {} for r in rounds}
    seats = Seat.objects.filter(
        table__in={r.table for r in rounds}, number__in={r.number for r in rounds}
    )
    columns = ("table", "number", "player", "player__username")
    for table, number, player, name in seats.values_list(*columns):
        names.get((table, number), {})[player] = name
    return list(names.values())


class Win(NamedTuple):
    player: int
    name: str
    round: str
    net: int


def largest_wins(crowd: Crowd, count: int = 6) -> list[Win]:
    """No index tells bots from people, so either's wins are picked from the largest of all."""
    columns = ("player", "player__username", "player__is_bot", "table", "number", "net")
    largest = Seat.objects.filter(net__gt=0).order_by("-net").values_list(*columns)
    searched = largest[: count if crowd == "all" else WINS_SEARCHED]
    return [
        Win(player, name, round_id(table, number), net)
        for player, name, is_bot, table, number, net in searched
        if crowd in ("all", "bots" if is_bot else "people")
    ][:count]
