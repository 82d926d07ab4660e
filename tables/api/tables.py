"""The games, the lobby, and playing at a table."""

from typing import Any, NamedTuple

from django.utils import translation
from rest_framework.permissions import AllowAny, IsAuthenticatedOrReadOnly
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from tables.api import replies, shapes
from tables.api.base import body, body_bytes, caller, next_page
from tables.api.errors import status_of
from tables.api.schema import described
from tables.blackjack.commands import SentCommand
from tables.blackjack.refusals import RefusedError
from tables.reading import lobby, snapshots
from tables.writing import admission, messages, operating, writer
from tables.writing.visiting import visit

# A server that can wait for a commit on its event loop puts a list under this key of the WSGI
# environ. The view then adds the admitted command to that list, instead of waiting itself.
HANDED_OVER = "casino.handed_over"


class HandedOver(NamedTuple):
    request: messages.Request
    player: int
    language: str | None


class GamesEndpoint(APIView):
    permission_classes = [AllowAny]

    @described("games", shapes.Games)
    def get(self, request: Request) -> Response:
        """The games and their rules."""
        return Response({"results": [game.current for game in lobby.games()], "next": None})


class TablesEndpoint(APIView):
    permission_classes = [IsAuthenticatedOrReadOnly]

    @described("lobby", shapes.Lobby, query={"after": "The id that this page comes after"})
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
    @described("view", shapes.View)
    def get(self, request: Request, table: str) -> Response:
        """A table as you see it."""
        return Response(snapshots.view(visit(table, caller(request)), caller(request)))


class CommandsEndpoint(APIView):
    @described("command", shapes.Reply, SentCommand)
    def post(self, request: Request, table: str) -> Response:
        """Plays one command. The reply is sent once its events are durable."""
        player, text = caller(request), body_bytes(request)
        try:
            command = admission.admit(text, player)
        except RefusedError as error:
            command_id = admission.command_id_in(text)
            result = messages.WriteResult(None, visit(table, player), refusal=error.refusal)
        else:
            command_id, admitted = command.id, messages.Request(table, command)
            if HANDED_OVER in request.META:
                # If the view waited here, commands for one locked table could take every thread.
                language = translation.get_language()
                request.META[HANDED_OVER].append(HandedOver(admitted, player, language))
                return Response(status=202)  # The server puts the real reply in its place.
            [result] = writer.submit([admitted])
        return Response(*command_reply(command_id, result, player))


def command_reply(
    command_id: str | None, result: messages.WriteResult, player: int
) -> tuple[dict[str, Any], int]:
    view = None if result.snapshot is None else snapshots.view(result.snapshot, player)
    status = status_of(result.refusal.code) if result.refusal else 200
    return replies.reply(command_id, result.entries, result.refusal, view), status
