"""Lists of ended rounds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import GreaterThan

from casino.console.queries.totals import Crowd
from ledger import store
from ledger.models import Player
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
    shares = {f"share_{name}": Subquery(seat.values(name)) for name in columns}
    return rounds.annotate(**shares, share_timed_out=F("timed_out"))


def narrow_time_outs(rounds: Sequence[Any], player: Player) -> None:
    """Leaves `share_timed_out` set only where it was this player who ran out of time.

    A seat does not record that, so the events of such rounds are asked.
    """
    late = [round for round in rounds if round.timed_out]
    spans = [store.Span(table_stream(r.table), r.first_version, r.last_version) for r in late]
    marks = (f'"player":{player.pk},', '"automatic":true')
    for round, entries in zip(late, store.read_spans(spans, hashed=False), strict=True):
        moves = [e.payload for e in entries if e.type in (HandStood.type, InsurancePassed.type)]
        round.share_timed_out = any(all(mark in str(move) for mark in marks) for move in moves)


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
