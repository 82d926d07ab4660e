"""Makes and finds the players of another product, by that product's own ids."""

from django.db import transaction

from casino.integration.models import OutsidePlayer
from ledger.models import Player
from tables.blackjack.refusals import Refusal, RefusedError
from tables.writing import players

NO_SUCH_PLAYER = Refusal("not_found", "No player has that id. Make the player first.")


def find(outside_id: str) -> Player:
    """The only way for a key to reach a player."""
    player = Player.objects.filter(outside__outside_id=outside_id).first()
    if player is None:
        raise RefusedError(NO_SUCH_PLAYER)
    return player


def make(outside_id: str) -> Player:
    with transaction.atomic():
        player = players.enrol("outside", cents=0)
        OutsidePlayer.objects.create(player=player, outside_id=outside_id)
    return player
