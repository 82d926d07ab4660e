"""The house's tournaments, under the operator's own names for them."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct
from rest_framework.request import Request
from rest_framework.response import Response

from casino.integration.api.base import OperatorEndpoint
from ledger import clock
from tables.api.base import body
from tables.api.schema import described
from tables.api.shapes import Cents
from tables.rooms import house
from tables.rooms.views import RoomView, own_view, public_view, read_rooms

_Text = Annotated[str, Meta(max_length=200)]


class NewTournament(Struct, forbid_unknown_fields=True):
    """`chips` is each starting stack. `min_bet` raises the game's minimum."""

    title: _Text
    game: _Text
    chips: Cents
    rounds: int
    starts_at: Annotated[datetime, Meta(tz=True)]
    season: _Text | None = None
    min_bet: Cents | None = None
    listed: Annotated[bool, Meta(description="False keeps it out of the lobby")] = True
    weekly: Annotated[bool, Meta(description="It repeats at the same local time")] = False


class Tournament(RoomView, house.Links):
    """`invite_url` is null once no one can join by it."""


def _answer(request: Request, room: str) -> Response:
    snapshot = read_rooms([room])[room]
    view = {**public_view(snapshot), **own_view(snapshot, None, watching=True)}
    links = house.links(snapshot.room, request)
    return Response({**view, **links}, headers={"Cache-Control": "no-store"})


class TournamentEndpoint(OperatorEndpoint):
    scope = "rooms"

    @described("get_tournament", Tournament)
    def get(self, request: Request, name: str) -> Response:
        """A tournament of the house, by your name for it. A weekly one shows its latest week."""
        return _answer(request, house.named(name))

    @described("put_tournament", Tournament, NewTournament)
    def put(self, request: Request, name: str) -> Response:
        """Makes a tournament that starts by itself. It is safe to send again."""
        sent = body(request, NewTournament)
        room = house.make(
            sent.title, sent.game, sent.chips, sent.rounds, clock.from_datetime(sent.starts_at),
            name=name, min_bet=sent.min_bet or 0, season=sent.season, listed=sent.listed,
            weekly=sent.weekly, actor=self.actor,
        )  # fmt: skip
        return _answer(request, room)
