"""Tables, their commands and their ended rounds."""

from typing import Any

from rest_framework.permissions import AllowAny, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from ledger import clock
from ledger.refusals import Refusal, RefusedError
from tables.api import replies, shapes
from tables.api.base import body, body_bytes, caller, next_page
from tables.api.errors import status_of
from tables.api.schema import WATCH, described
from tables.blackjack.commands import SentCommand
from tables.reading import access, history, lobby, snapshots, stored_rounds
from tables.writing import admission, messages, operating, writer
from tables.writing.visiting import look_at, visit
from tables.writing.wire import Update

# `casino serve` sets this key of the WSGI environ. The view then only says who is calling, with the
# status VOUCHED, and the play process does the rest.
PLAYED_BY_SERVER = "casino.played_by_server"
VOUCHED = 202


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
        player, text = caller(request), body_bytes(request)
        if PLAYED_BY_SERVER in request.META:
            return Response([player, request.session.session_key], VOUCHED)
        try:
            command = admission.admit(text, player)
        except RefusedError as error:
            refused = not_admitted(table, player, error.refusal)
            return Response(*command_reply(admission.command_id_in(text), refused, player))
        [result] = writer.submit([messages.Request(table, command)])
        return Response(*command_reply(command.id, Update.of(result), player))


def not_admitted(table: str, player: int, refusal: Refusal) -> Update:
    """Adds the table's view to the refusal of a command that never reached the writer."""
    try:
        return Update(None, visit(table, player), refusal=refusal)
    except RefusedError as error:
        return Update(None, refusal=error.refusal)


def command_reply(
    command_id: str | None, update: Update, player: int
) -> tuple[dict[str, Any], int]:
    view = None if update.snapshot is None else snapshots.view(update.snapshot, player)
    status = status_of(update.refusal.code) if update.refusal else 200
    return replies.reply(command_id, update.events, update.refusal, view), status


class RoundsEndpoint(APIView):
    @described("list_rounds", shapes.History, query={"before": "The round that this page follows"})
    def get(self, request: Request) -> Response:
        """Your ended rounds, newest first."""
        seats = history.seats_of(caller(request))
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
        more = page.next and next_page(request, before=page.next)
        return Response({"results": results, "next": more})


class RoundEndpoint(APIView):
    permission_classes = [AllowAny]

    @described("get_round", shapes.RoundRecord, query={"key": "The key of a share link"} | WATCH)
    def get(self, request: Request, round: str) -> Response:
        """An ended round with its proof, as `casino verify` reads it."""
        return Response(stored_rounds.record_of(access.visible_round(round, request)))
