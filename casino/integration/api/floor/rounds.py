"""Ended rounds, and the voiding of an open one."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal, TypedDict

import msgspec
from django.core.exceptions import BadRequest
from django.db.models import F
from django.http import Http404
from django.shortcuts import get_object_or_404
from msgspec import UNSET, Meta, UnsetType
from rest_framework.request import Request
from rest_framework.response import Response

from casino.console.access import looks
from casino.console.queries import round_lists, story
from casino.integration import players
from casino.integration.api.base import OperatorEndpoint
from casino.integration.api.floor import reach
from casino.integration.api.floor.parameters import (
    PAGE,
    Paged,
    Reasoned,
    next_link,
    place_in,
    query,
    with_query,
)
from ledger import clock
from ledger.refusals import Refusal, RefusedError, bad_input
from tables.api import shapes
from tables.api.base import body
from tables.api.schema import described
from tables.blackjack.hands import Outcome
from tables.models import Round
from tables.reading import history, stored_rounds
from tables.reading.paging import page_along
from tables.writing import operating

STILL_OPEN = Refusal("not_found", "That round has not ended, so it has no record yet.")

_OnlyIfTrue = Annotated[bool, Meta(description="If true, only such rounds")]
_Moment = Annotated[datetime, Meta(tz=True)]
_Text = Annotated[str, Meta(max_length=128, pattern="^[^\\x00]*$")]


class RoundFilters(Paged):
    player: Annotated[_Text, Meta(description="Your own id for the player")] = ""
    table: _Text = ""
    game: _Text = ""
    since: _Moment | UnsetType = UNSET
    until: _Moment | UnsetType = UNSET
    crowd: Literal["people", "bots"] | UnsetType = UNSET
    outcome: Outcome | UnsetType = UNSET
    least_stake: shapes.Cents | UnsetType = UNSET
    least_win: shapes.Cents | UnsetType = UNSET
    timed_out: _OnlyIfTrue = False
    voided: _OnlyIfTrue = False


class RoundShare(TypedDict):
    """The part that one of your players had in a round."""

    player: int
    outside_id: str
    name: str
    bet: int
    staked: int
    net: int
    outcomes: list[Outcome]


class FloorRound(TypedDict):
    """The figures are the whole table's. `players` lists only your own."""

    id: str
    table: str
    number: int
    game: str
    ended_at: shapes.Moment
    status: Literal["settled", "voided"]
    timed_out: bool
    bet: int
    staked: int
    net: int
    outcomes: list[Outcome]
    players: list[RoundShare]


class FloorRounds(TypedDict):
    results: list[FloorRound]
    next: str | None


def _shown(rounds: Sequence[Round]) -> list[FloorRound]:
    shares: dict[str, list[RoundShare]] = {}
    seats = round_lists.seats_around(rounds).filter(player__outside__isnull=False)
    named = seats.annotate(outside_id=F("player__outside__outside_id"), name=F("player__username"))
    for seat in named.order_by("player_id"):
        shares.setdefault(seat.round_id, []).append(
            RoundShare(
                player=seat.player_id,
                outside_id=seat.outside_id,
                name=seat.name,
                bet=seat.bet,
                staked=seat.staked,
                net=seat.net,
                outcomes=history.outcome_names(seat.outcomes),
            )
        )
    return [
        FloorRound(
            id=round.id,
            table=round.table,
            number=round.number,
            game=round.game,
            ended_at=clock.iso(round.ended_at),
            status="voided" if round.voided else "settled",
            timed_out=round.timed_out,
            bet=round.bet,
            staked=round.staked,
            net=round.net,
            outcomes=history.outcome_names(round.outcomes),
            players=shares.get(round.id, []),
        )
        for round in rounds
    ]


def _chosen(filters: RoundFilters) -> dict[str, Any]:
    """The filters as the console's list has them, with None for each that is not in use."""
    given = msgspec.structs.asdict(filters)
    chosen = {name: value if value or type(value) is int else None for name, value in given.items()}
    chosen |= {end: clock.from_datetime(given[end]) for end in ("since", "until") if given[end]}
    if filters.since and filters.until and filters.since > filters.until:
        raise bad_input("the period ends before it begins")
    if filters.player:
        chosen["player"] = players.find(filters.player)
    if filters.table:
        chosen["table"] = get_object_or_404(reach.tables(), id=filters.table.lower()).id
    if filters.game:
        chosen["game"] = operating.game_named(filters.game).name
    return chosen


def _located(id: str) -> story.RoundLocation:
    round = story.locate(id)
    if round is None or not reach.tables().filter(id=round.table).exists():
        raise Http404
    return round


class RoundsEndpoint(OperatorEndpoint):
    scope = "rounds:read"

    @with_query(RoundFilters)
    @described("list_floor_rounds", FloorRounds)
    def get(self, request: Request) -> Response:
        """Ended rounds, newest first. A page may be short or empty and still have a `next`."""
        filters = query(request, RoundFilters)
        chosen, before = _chosen(filters), place_in(request, filters.cursor)
        wanted = round_lists.with_shares(reach.rounds(), chosen["player"])
        for name, condition in round_lists.CONDITIONS.items():
            if chosen[name] is not None:
                wanted = wanted.filter(condition(chosen[name]))
        if chosen["table"]:
            wanted = wanted.filter(table=chosen["table"])
        try:
            page = page_along(round_lists.walk(chosen), wanted, before, PAGE)
        except BadRequest as error:
            raise bad_input("that cursor is from a list with other filters") from error
        looks.at_rounds(self.key.account, chosen["player"], chosen["table"])
        results = _shown(round_lists.sift(page.rows, chosen))
        return Response(FloorRounds(results=results, next=next_link(request, page.next)))


class RoundEndpoint(OperatorEndpoint):
    scope = "rounds:read"

    @described("get_floor_round", shapes.RoundRecord)
    def get(self, request: Request, round: str) -> Response:
        """An ended round with its events and its proof, as `casino verify` reads it."""
        if (ended := _located(round).ended) is None:
            raise RefusedError(STILL_OPEN)
        looks.at_round(self.key.account, ended.table, ended.number, ended.id)
        return Response(stored_rounds.record_of(ended))


class VoidEndpoint(OperatorEndpoint):
    scope = "rounds:void"

    @described("void_round", FloorRound, Reasoned)
    def post(self, request: Request, round: str) -> Response:
        """Voids an open round for good, and gives back every stake."""
        reason, found = body(request, Reasoned).reason, _located(round)
        try:
            operating.void_round(found.table, found.number, self.actor, reason)
        except RefusedError:
            # A round that is already voided means that the request is a repeat, which succeeds.
            if not Round.objects.filter(id=round, voided=True).exists():
                raise
        return Response(_shown([Round.objects.get(id=round)])[0])
