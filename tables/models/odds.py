"""The calculator's results, stored so as not to work them out again. They are safe to delete."""

from django.db import models

from ledger.models import player_column


class StoredOdds(models.Model):
    rules = models.TextField(primary_key=True)
    odds = models.TextField()

    class Meta:
        db_table = "tables_keptodds"

    def __str__(self) -> str:
        return self.rules


class Review(models.Model):
    pk = models.CompositePrimaryKey("player_id", "round")
    player = player_column()
    round = models.TextField()
    choices = models.TextField()

    def __str__(self) -> str:
        return f"{self.round} {self.player_id}"
