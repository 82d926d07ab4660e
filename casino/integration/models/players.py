"""The players that another product has made, and the links that sign them in."""

from django.conf import settings
from django.db import models

LONGEST_OUTSIDE_ID = 128


class OutsidePlayer(models.Model):
    """The one place that holds the operator's own id for a player. It goes with the account."""

    player = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="outside"
    )
    outside_id = models.CharField(max_length=LONGEST_OUTSIDE_ID, unique=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"outside player {self.pk}"


class Launch(models.Model):
    """A link that signs a browser in once. It is made with a token, and is deleted with it."""

    token = models.OneToOneField("tables.ApiToken", models.CASCADE, primary_key=True)
    key = models.ForeignKey("ApiKey", models.PROTECT, related_name="+", db_index=False)
    digest = models.CharField(max_length=64, unique=True)
    table = models.TextField()
    created_at = models.BigIntegerField()
    used_at = models.BigIntegerField(null=True)
    used_by = models.CharField(max_length=64, default="")  # A digest of the browser's CSRF cookie.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"launch {self.pk}"
