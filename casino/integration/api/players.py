"""A product's own players, and their sessions."""

from typing import Annotated, TypedDict

from django.urls import reverse
from msgspec import Meta, Struct
from rest_framework.request import Request
from rest_framework.response import Response

from casino.integration import launches, players
from casino.integration.api.base import OperatorEndpoint
from casino.integration.api.floor.parameters import (
    PAGE,
    Paged,
    next_link,
    place_in,
    query,
    with_query,
)
from casino.integration.api.transfers import ClosedPlayer
from casino.integration.models import OutsidePlayer
from ledger import clock, sql
from ledger.models import Player
from ledger.refusals import bad_input
from ledger.wallets.state import WalletState
from ledger.wallets.stream import SIDES, Side, WalletStream, read_wallet_state
from tables import models
from tables.api.base import body
from tables.api.schema import described
from tables.api.shapes import Moment
from tables.reading import lobby
from tables.reading.paging import take
from tables.rooms import house
from tables.writing import operating

_Text = Annotated[str, Meta(max_length=200)]


class PlayerName(Struct, forbid_unknown_fields=True):
    name: _Text | None = None
    fit_name: Annotated[bool, Meta(description="Make the name acceptable and unique")] = False


class OperatorsPlayer(TypedDict):
    id: int
    outside_id: str
    name: str
    balance: int
    held: int
    suspended: bool
    suspended_by: list[Side]
    break_until: Moment | None


class OperatorsPlayers(TypedDict):
    results: list[OperatorsPlayer]
    next: str | None


class SessionPlace(Struct, forbid_unknown_fields=True):
    game: _Text | None = None
    table: _Text | None = None
    room: Annotated[_Text, Meta(description="Your name for a tournament to join")] | None = None
    language: _Text | None = None
    return_url: Annotated[str, Meta(max_length=2000)] | None = None
    confirm: Annotated[bool, Meta(description="The link waits for a click")] = False
    token: Annotated[bool, Meta(description="False asks for a link alone")] = True


class PlayerSession(TypedDict):
    """A session has a `table`, unless it was asked for with a `room`, whose id it then has."""

    token: str | None
    table: str | None
    room: str | None
    launch_url: str
    launch_expires_at: Moment


def _shown(player: Player, outside_id: str, wallet: WalletState) -> OperatorsPlayer:
    break_until = wallet.terms.break_until
    return OperatorsPlayer(
        id=player.pk,
        outside_id=outside_id,
        name=player.username,
        balance=wallet.balance,
        held=wallet.held,
        suspended=wallet.terms.suspended,
        suspended_by=[SIDES[setter] for setter in wallet.terms.suspended_by],
        break_until=clock.iso(break_until) if break_until > clock.now() else None,
    )


def _answer(player: Player, outside_id: str) -> Response:
    return Response(_shown(player, players.tidy_id(outside_id), read_wallet_state(player.pk)))


class PlayersEndpoint(OperatorEndpoint):
    scope = "players"

    @with_query(Paged)
    @described("list_players", OperatorsPlayers)
    def get(self, request: Request) -> Response:
        """Your players with their balances, oldest first. Closed accounts are left out."""
        after = int(place_in(request, query(request, Paged).cursor) or 0)
        later = OutsidePlayer.objects.filter(pk__gt=after).select_related("player").order_by("pk")
        page = take(later, PAGE, lambda row: row.pk)
        wallets = WalletStream.load([row.pk for row in page.rows], sql.Writes(), lock=False)
        results = [_shown(row.player, row.outside_id, wallets[row.pk].state) for row in page.rows]
        return Response(OperatorsPlayers(results=results, next=next_link(request, page.next)))


class PlayerEndpoint(OperatorEndpoint):
    scope = "players"

    @described("get_player", OperatorsPlayer)
    def get(self, request: Request, outside_id: str) -> Response:
        """One of your players, by your own id for them."""
        return _answer(players.find(outside_id), outside_id)

    @described("put_player", OperatorsPlayer, PlayerName)
    def put(self, request: Request, outside_id: str) -> Response:
        """Makes a player with no chips, or renames one. It is safe to send again."""
        sent = body(request, PlayerName)
        player = players.put(outside_id, sent.name, self.actor, fit=sent.fit_name)
        return _answer(player, outside_id)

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
        room = _room_for(player, sent)
        table = "" if room else _table_for(player, sent)
        given = launches.give_session(
            player,
            table,
            self.key,
            room=room,
            language=language,
            return_url=return_url,
            waits_for_click=sent.confirm,
            tell_token=sent.token,
        )
        return Response(
            PlayerSession(
                token=given.token,
                table=table or None,
                room=room or None,
                launch_url=request.build_absolute_uri(reverse("launch", args=[given.link])),
                launch_expires_at=clock.iso(given.link_expires_at),
            ),
            headers={"Cache-Control": "no-store"},
        )

    @described("sign_player_out", OperatorsPlayer)
    def delete(self, request: Request, outside_id: str) -> Response:
        """Signs the player out of every browser, and ends their tokens and launch links."""
        player = players.find(outside_id)
        players.sign_out(player, self.actor)
        return _answer(player, outside_id)


def _room_for(player: Player, place: SessionPlace) -> str:
    if place.room is None:
        return ""
    if place.game is not None or place.table is not None:
        raise bad_input("give a room with no game and no table")
    return house.enter(place.room, player.pk)


def _table_for(player: Player, place: SessionPlace) -> str:
    if place.table is None:
        return operating.open_private_table(player.pk, place.game or lobby.first_game())
    if place.game is not None:
        raise bad_input("give a game or a table, not both")
    table = operating.tidy_name(place.table)
    if not models.Table.objects.shared().filter(id=table).exists():
        raise bad_input(f"there is no shared table {table!r}")
    return table
