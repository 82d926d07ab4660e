"""A season's table."""

from typing import TypedDict

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ledger import clock
from ledger.refusals import RefusedError
from tables.api.schema import described
from tables.api.shapes import Moment
from tables.rooms import seasons
from tables.rooms.refusals import NO_SEASON
from tables.rooms.seasons import SeasonStanding


class SeasonView(TypedDict):
    """`rooms` has the ids of the tournaments that count, latest first.

    `winners` is empty until the season has ended.
    """

    name: str
    ended_at: Moment | None
    winners: list[int]
    standings: list[SeasonStanding]
    rooms: list[str]


class SeasonEndpoint(APIView):
    @described("get_season", SeasonView)
    def get(self, request: Request, name: str) -> Response:
        """A season's table, and the tournaments that it adds up."""
        if (season := seasons.find(name)) is None:
            raise RefusedError(NO_SEASON)
        table = seasons.table_of(season)
        view = SeasonView(
            name=season.name,
            ended_at=clock.iso(season.ended_at) if season.ended_at else None,
            winners=[line["player"] for line in table.leaders] if season.ended_at else [],
            standings=table.standings,
            rooms=table.rooms,
        )
        return Response(view)
