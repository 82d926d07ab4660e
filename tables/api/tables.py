"""Games, tables, their commands and their ended rounds."""

from rest_framework.permissions import AllowAny, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ledger import clock
from tables.api import shapes
from tables.api.base import body, caller, next_page
from tables.api.schema import WATCH, described
from tables.blackjack.commands import SentCommand
from tables.reading import access, history, lobby, snapshots, stored_rounds
from tables.writing import operating
from tables.writing.visiting import look_at, visit

VOUCHED = 202  # The status with which `CommandsEndpoint` tells the play process who is calling.


class GamesEndpoint(APIView):
    permission_classes = [AllowAny]

    @described("list_games", shapes.Games)
    def get(self, request: Request) -> Response:
        """The games and their rules."""
        return Response({"results": [game.current for game in lobby.games()], "next": None})


class TablesEndpoint(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @described("list_tables", shapes.Lobby, query={"after": "The id that this page comes after"})
    def get(self, request: Request) -> Response:
        """The shared tables."""
        after = request.query_params.get("after", "")
        results, more = lobby.listings(after and operating.tidy_name(after))
        return Response({"results": results, "next": more and next_page(request, after=more)})

    @described("open_private_table", shapes.View, shapes.NewTable)
    def post(self, request: Request) -> Response:
        """Your private table for a game, opened if need be."""
        player = caller(request)
        table = operating.open_private_table(player, body(request, shapes.NewTable).game)
        return Response(snapshots.view(visit(table, player), player))


class TableEndpoint(APIView):
    permission_classes = [AllowAny]

    @described("get_view", shapes.View, query=WATCH)
    def get(self, request: Request, table: str) -> Response:
        """A table as you see it."""
        snapshot, viewer = look_at(table, request, request.user.pk)
        return Response(snapshots.view(snapshot, viewer.player if viewer else caller(request)))


class CommandsEndpoint(APIView):
    @described("send_command", shapes.Reply, SentCommand)
    def post(self, request: Request, table: str) -> Response:
        """Plays one command. The reply is sent once its events are durable."""
        # This view only checks who is calling. `tables/live/rest.py` then plays the command, and
        # sends its own reply in place of this one.
        return Response(caller(request), VOUCHED)


class RoundsEndpoint(APIView):
    @described(
        "list_rounds",
        shapes.History,
        query={
            "before": "The round that this page follows",
            "room": "Lists only this room's rounds, or with `none` only the house's",
        },
    )
    def get(self, request: Request) -> Response:
        """Your ended rounds, newest first."""
        seats = history.seats_of(caller(request))
        if room := request.query_params.get("room", "").strip().lower():
            seats = seats.house() if room == "none" else history.in_room(seats, room)
        if edge := request.query_params.get("before"):
            seats = history.before(seats, edge)
        page = history.first_page(seats)
        results = [
            {
                "id": seat.round_id,
                "table": seat.table,
                "room": seat.book or None,
                "number": seat.number,
                "ended_at": clock.iso(seat.ended_at),
                "status": "voided" if seat.voided else "settled",
                "bet": seat.bet,
                "staked": seat.staked,
                "net": seat.net,
                "outcomes": history.outcome_names(seat.outcomes),
            }
            for seat in page.rows
        ]
        more = page.next and next_page(
            request, before=page.next, **({"room": room} if room else {})
        )
        return Response({"results": results, "next": more})


class RoundEndpoint(APIView):
    permission_classes = [AllowAny]

    @described("get_round", shapes.RoundRecord, query={"key": "The key of a share link"} | WATCH)
    def get(self, request: Request, round: str) -> Response:
        """An ended round with its proof, as `casino verify` reads it."""
        return Response(stored_rounds.record_of(access.visible_round(round, request)))
