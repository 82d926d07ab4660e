"""A product's own players, and their sessions."""

from typing import Annotated, TypedDict

from django.urls import reverse
from msgspec import Meta, Struct
from rest_framework.request import Request
from rest_framework.response import Response

from casino.integration import launches, players
from casino.integration.api.base import OperatorEndpoint
from casino.integration.api.transfers import ClosedPlayer
from ledger import clock
from ledger.models import Player
from ledger.refusals import bad_input
from ledger.wallets.stream import SIDES, Side, read_wallet_state
from tables import models
from tables.api.base import body
from tables.api.schema import described
from tables.api.shapes import Moment
from tables.reading import lobby
from tables.writing import operating

_Text = Annotated[str, Meta(max_length=200)]


class PlayerName(Struct, forbid_unknown_fields=True):
    name: _Text | None = None


class OperatorsPlayer(TypedDict):
    id: int
    outside_id: str
    name: str
    balance: int
    held: int
    suspended: bool
    suspended_by: list[Side]
    break_until: Moment | None


class SessionPlace(Struct, forbid_unknown_fields=True):
    game: _Text | None = None
    table: _Text | None = None
    language: _Text | None = None
    return_url: Annotated[str, Meta(max_length=2000)] | None = None
    confirm: Annotated[bool, Meta(description="The link waits for a click")] = False
    token: Annotated[bool, Meta(description="False asks for a link alone")] = True


class PlayerSession(TypedDict):
    token: str | None
    table: str
    launch_url: str
    launch_expires_at: Moment


def _answer(player: Player, outside_id: str) -> Response:
    wallet = read_wallet_state(player.pk)
    break_until = wallet.terms.break_until
    return Response(
        OperatorsPlayer(
            id=player.pk,
            outside_id=players.tidy_id(outside_id),
            name=player.username,
            balance=wallet.balance,
            held=wallet.held,
            suspended=wallet.terms.suspended,
            suspended_by=[SIDES[setter] for setter in wallet.terms.suspended_by],
            break_until=clock.iso(break_until) if break_until > clock.now() else None,
        )
    )


class PlayerEndpoint(OperatorEndpoint):
    scope = "players"

    @described("get_player", OperatorsPlayer)
    def get(self, request: Request, outside_id: str) -> Response:
        """One of your players, by your own id for them."""
        return _answer(players.find(outside_id), outside_id)

    @described("put_player", OperatorsPlayer, PlayerName)
    def put(self, request: Request, outside_id: str) -> Response:
        """Makes a player with no chips, or renames one. It is safe to send again."""
        name = body(request, PlayerName).name
        return _answer(players.put(outside_id, name, self.actor), outside_id)

    @described("close_player", ClosedPlayer)
    def delete(self, request: Request, outside_id: str) -> Response:
        """Closes the account, and erases its name and your id for it. Its chips stay in it."""
        player = players.find(outside_id)
        players.close(player, self.actor)
        return Response(ClosedPlayer(player.pk, read_wallet_state(player.pk).balance))


class SessionsEndpoint(OperatorEndpoint):
    scope = "players"

    @described("launch", PlayerSession, SessionPlace)
    def post(self, request: Request, outside_id: str) -> Response:
        """An API token for the player, and a link that signs a browser in at the table once."""
        player, sent = players.find(outside_id), body(request, SessionPlace)
        language = launches.tidy_language(sent.language) if sent.language else ""
        return_url = launches.tidy_return_url(sent.return_url) if sent.return_url else ""
        table = _table_for(player, sent)
        given = launches.give_session(
            player,
            table,
            self.key,
            language=language,
            return_url=return_url,
            waits_for_click=sent.confirm,
            tell_token=sent.token,
        )
        return Response(
            PlayerSession(
                token=given.token,
                table=table,
                launch_url=request.build_absolute_uri(reverse("launch", args=[given.link])),
                launch_expires_at=clock.iso(given.link_expires_at),
            ),
            headers={"Cache-Control": "no-store"},
        )


def _table_for(player: Player, place: SessionPlace) -> str:
    if place.table is None:
        return operating.open_private_table(player.pk, place.game or lobby.first_game())
    if place.game is not None:
        raise bad_input("give a game or a table, not both")
    table = operating.tidy_name(place.table)
    if not models.Table.objects.shared().filter(id=table).exists():
        raise bad_input(f"there is no shared table {table!r}")
    return table
