"""The keys with which other products call the operator's API."""

from django.conf import settings
from django.db import models


class ApiKey(models.Model):
    """Only a key's SHA-256 is stored. A revoked key is kept, since the ledger names it.

    Each key has an account that cannot sign in, and shares its id. That id is the `actor` of what
    the key does, so the ledger and the console name a key just as they name a member of staff.
    """

    account = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.PROTECT, primary_key=True, related_name="api_key"
    )
    name = models.CharField(max_length=64)
    digest = models.CharField(max_length=64, unique=True)
    scopes = models.JSONField()
    created_at = models.BigIntegerField()
    last_used_at = models.BigIntegerField(null=True)
    revoked_at = models.BigIntegerField(null=True)

    class Meta:
        verbose_name = "API key"
        default_permissions = ("view", "change")

    def __str__(self) -> str:
        return self.name
