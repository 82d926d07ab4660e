"""The calculator's results, stored so as not to work them out again. They are safe to delete."""

from django.db import models

from ledger import clock
from ledger.models import player_column


class StoredOdds(models.Model):
    rules = models.TextField(primary_key=True)
    odds = models.TextField()

    class Meta:
        db_table = "tables_keptodds"

    def __str__(self) -> str:
        return self.rules


class PlayersRound(models.Model):
    """JSON that was worked out about one player's choices in one round."""

    pk = models.CompositePrimaryKey("player_id", "round")
    player = player_column()
    round = models.TextField()
    choices = models.TextField()
    stored_at = models.BigIntegerField(default=clock.now, db_index=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self.round} {self.player_id}"


class StoredChoices(PlayersRound):
    """Each hand, the moves that were open to the player, and the one that they made."""


class Review(PlayersRound):
    """What each move was worth to a card counter."""
