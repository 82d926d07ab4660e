"""API tokens and share links, which give access to whoever holds them."""

from django.conf import settings
from django.db import models

from ledger import clock


class TokenQuerySet(models.QuerySet["ApiToken"]):
    def unexpired(self) -> "TokenQuerySet":
        return self.exclude(expires_at__lte=clock.now())


class ApiToken(models.Model):
    """A program's token. Only its SHA-256 is stored, so a copy of the database reveals none."""

    digest = models.CharField(max_length=64, unique=True)
    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    label = models.CharField(max_length=60, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    expires_at = models.BigIntegerField(null=True, db_index=True)  # Null if it lasts until revoked.

    objects = TokenQuerySet.as_manager()

    def __str__(self) -> str:
        return self.label


class ShareLink(models.Model):
    """Opens one ended round to whoever has the key."""

    round = models.TextField(primary_key=True)
    key = models.CharField(max_length=32)
    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Lets an account's page list its links without reading everyone else's.
    players_shown = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")

    def __str__(self) -> str:
        return self.round
