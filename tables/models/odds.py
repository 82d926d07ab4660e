"""The calculator's results, kept to save working them out again. Deleting them loses nothing."""

from django.db import models

from ledger.models import player_column


class KeptOdds(models.Model):
    rules = models.TextField(primary_key=True)
    odds = models.TextField()

    def __str__(self) -> str:
        return self.rules


class Review(models.Model):
    pk = models.CompositePrimaryKey("player_id", "round")
    player = player_column()
    round = models.TextField()
    choices = models.TextField()

    def __str__(self) -> str:
        return f"{self.round} {self.player_id}"
