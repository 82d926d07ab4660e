"""Transfers of chips into and out of the wallets of outside players."""

from typing import Annotated

from msgspec import Meta, Struct
from rest_framework.request import Request
from rest_framework.response import Response

from casino.integration import players
from casino.integration.api.base import OperatorEndpoint
from ledger import clock
from ledger.models import Player
from ledger.refusals import Refusal, RefusedError
from ledger.wallets.decide import MOST_TRANSFERRED
from ledger.wallets.stream import read_wallet_state
from tables.api.base import body
from tables.api.schema import described
from tables.api.shapes import Cents, Moment
from tables.writing import transfers
from tables.writing.transfers import MadeTransfer

NO_SUCH_TRANSFER = Refusal("not_found", "No transfer with that id has been made.")
NO_CLOSED_PLAYER = Refusal("not_found", "No closed account made through this API has that id.")

# Control characters are refused because no address could look such an id up.
TransferId = Annotated[str, Meta(min_length=1, max_length=200, pattern=r"\A[^\x00-\x1f]*\Z")]


class NewTransfer(Struct, forbid_unknown_fields=True):
    id: TransferId
    amount: Annotated[
        int,
        Meta(
            ge=-MOST_TRANSFERRED,
            le=MOST_TRANSFERRED,
            description="Cents in, or out if negative. Not 0",
        ),
    ]
    up_to: Annotated[
        bool, Meta(description="A withdrawal takes what there is, if that is less")
    ] = False


class Transfer(Struct):
    """`balance` and `held` are what the transfer left. The ledger and the feed use `reference`."""

    id: str
    reference: str
    player: int
    amount: int
    balance: Cents
    held: Cents
    at: Moment


class ClosedPlayer(Struct):
    id: int
    balance: Cents


def _answer(transfer_id: str, made: MadeTransfer) -> Response:
    event, at = made.event, clock.iso(made.at)
    return Response(
        Transfer(
            transfer_id, event.reference, made.player, event.amount, event.balance, event.held, at
        )
    )


def _make(sent: NewTransfer, player: int, actor: int, outside_id: str | None = None) -> Response:
    made = transfers.transfer(
        player, sent.amount, sent.id, actor, outside_id=outside_id, up_to=sent.up_to
    )
    return _answer(sent.id, made)


def _closed(player: int) -> int:
    if not Player.objects.filter(pk=player, is_outside=True, is_active=False).exists():
        raise RefusedError(NO_CLOSED_PLAYER)
    return player


class TransfersEndpoint(OperatorEndpoint):
    scope = "transfers"

    @described("transfer", Transfer, NewTransfer)
    def post(self, request: Request, outside_id: str) -> Response:
        """Moves chips in or out, once. The same request again gets the same answer."""
        sent = body(request, NewTransfer)
        try:
            player = players.find(outside_id).pk
        except RefusedError:
            # Closing an account erases its outside id, but a retry must still learn that its
            # transfer was made.
            made = transfers.find(sent.id)
            if made is None or Player.objects.get(pk=made.player).is_active:
                raise
            player = made.player
        return _make(sent, player, self.actor, players.tidy_id(outside_id))


class TransferEndpoint(OperatorEndpoint):
    scope = "transfers"

    @described("get_transfer", Transfer)
    def get(self, request: Request, transfer_id: str) -> Response:
        """The answer that a transfer got, by your id for it."""
        made = transfers.find(transfer_id)
        if made is None:
            raise RefusedError(NO_SUCH_TRANSFER)
        return _answer(transfer_id, made)


class ClosedPlayerEndpoint(OperatorEndpoint):
    scope = "transfers"

    @described("get_closed_player", ClosedPlayer)
    def get(self, request: Request, player: int) -> Response:
        """The chips left in a closed account, which is found by the casino's id for it."""
        return Response(ClosedPlayer(player, read_wallet_state(_closed(player)).balance))


class ClosedTransfersEndpoint(OperatorEndpoint):
    scope = "transfers"

    @described("transfer_from_closed_player", Transfer, NewTransfer)
    def post(self, request: Request, player: int) -> Response:
        """Takes chips out of a closed account."""
        return _make(body(request, NewTransfer), _closed(player), self.actor)
