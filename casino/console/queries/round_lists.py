"""The search for ended rounds that the console and the operator's API share, and largest wins."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import CharField, Exists, F, OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Concat
from django.db.models.lookups import GreaterThan

from casino.console.queries.totals import Crowd
from ledger import store
from ledger.models import Player
from tables.blackjack.events import HandStood, InsurancePassed
from tables.blackjack.hands import Outcome
from tables.blackjack.state import round_id
from tables.models import Round, Seat
from tables.models.projections import OUTCOME_BITS
from tables.reading.history import ORDER
from tables.reading.paging import Walk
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

    A seat does not record that, so this reads the events of the rounds in which anyone did.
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


# These are all the filters but the player and the table, which `walk` applies. They need the
# columns that `with_shares` adds.
CONDITIONS: dict[str, Callable[[Any], Q]] = {
    "since": lambda at: Q(ended_at__gte=at),
    "until": lambda at: Q(ended_at__lte=at),
    "game": lambda name: Q(game=name),
    "crowd": played_by,
    "outcome": ended_in,
    "least_stake": lambda cents: Q(share_staked__gte=cents),
    "least_win": lambda cents: Q(share_net__gte=cents),
    "timed_out": lambda _: Q(share_timed_out=True),
    "voided": lambda _: Q(voided=True),
}


def walk(chosen: Mapping[str, Any]) -> Walk:
    """The index to follow, given the filters' values and perhaps a round's id as `q`."""
    player = chosen["player"]
    rows = Seat.objects.filter(player=player) if player else Round.objects.all()
    if id := chosen.get("q", "").strip().lower():
        table = chosen["table"] or id.rpartition("-")[0]
        number = Round.objects.filter(id=id).values("number")
        rows = rows.filter(table=table.lower(), number=Subquery(number)).order_by("-number")
    elif chosen["table"] and not player:
        rows = rows.filter(table=chosen["table"].lower()).order_by("-number")
    else:
        # With no bound on the time, newer SQLites leave its index aside and sort every round.
        rows = rows.filter(CONDITIONS["since"](chosen["since"] or 0)).order_by(*ORDER)
        if chosen["until"] is not None:
            rows = rows.filter(CONDITIONS["until"](chosen["until"]))
    round = Concat("table", Value("-"), "number", output_field=CharField())
    return Walk(rows.annotate(round=round), "round")


def sift(rounds: list[Any], chosen: Mapping[str, Any]) -> list[Any]:
    """Drops rounds that passed the `timed_out` filter only because of another player."""
    if chosen["player"]:
        narrow_time_outs(rounds, chosen["player"])
    return [round for round in rounds if round.share_timed_out or not chosen["timed_out"]]


def seats_around(rounds: Sequence[Round]) -> QuerySet[Seat]:
    """These rounds' seats, and perhaps a few more, in one query on the primary key."""
    return Seat.objects.filter(
        table__in={r.table for r in rounds}, number__in={r.number for r in rounds}
    )


def players_of(rounds: Sequence[Round]) -> list[dict[int, str]]:
    """For each round, its players' names by their ids."""
    names: dict[tuple[str, int], dict[int, str]] = {(r.table, r.number): {} for r in rounds}
    columns = ("table", "number", "player", "player__username")
    for table, number, player, name in seats_around(rounds).values_list(*columns):
        names.get((table, number), {})[player] = name
    return list(names.values())


class Win(NamedTuple):
    player: int
    name: str
    round: str
    net: int


def largest_wins(crowd: Crowd, count: int = 6) -> list[Win]:
    """The largest wins of people, of bots or of all.

    No index tells bots from people, so either's wins are picked from the WINS_SEARCHED largest.
    """
    columns = ("player", "player__username", "player__is_bot", "table", "number", "net")
    largest = Seat.objects.house().filter(net__gt=0).order_by("-net").values_list(*columns)
    searched = largest[: count if crowd == "all" else WINS_SEARCHED]
    return [
        Win(player, name, round_id(table, number), net)
        for player, name, is_bot, table, number, net in searched
        if crowd in ("all", "bots" if is_bot else "people")
    ][:count]
