"""Keys, the players that other products make, their launch links, and webhooks."""

from django.conf import settings
from django.db import models
from django.db.models import Q

from ledger import clock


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


LONGEST_OUTSIDE_ID = 128


class OutsidePlayer(models.Model):
    """The only row with the operator's own id for a player. Closing the account deletes it."""

    player = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="outside"
    )
    outside_id = models.CharField(max_length=LONGEST_OUTSIDE_ID, unique=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"outside player {self.pk}"


class Launch(models.Model):
    """A link that signs a browser in once. It is made with a token, and is deleted with it.

    A link that was asked for alone has a token too, which no one is told. So whatever revokes a
    player's tokens also ends all of their links.
    """

    token = models.OneToOneField("tables.ApiToken", models.CASCADE, primary_key=True)
    key = models.ForeignKey("ApiKey", models.PROTECT, related_name="+", db_index=False)
    digest = models.CharField(max_length=64, unique=True)
    # A link leads to a table or to a room, and the other is empty.
    table = models.TextField()
    room = models.TextField(default="")
    language = models.TextField(default="")
    return_url = models.TextField(default="")
    waits_for_click = models.BooleanField(default=False)
    token_is_told = models.BooleanField(default=True)
    created_at = models.BigIntegerField()
    used_at = models.BigIntegerField(null=True)
    used_by = models.CharField(max_length=64, default="")  # A digest of the browser's CSRF cookie.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"launch {self.pk}"


class Webhook(models.Model):
    """An address that is posted each item of the feed. No column holds a secret in the clear."""

    created_at = models.BigIntegerField()
    # This holds only the scheme, host and port, because the rest may be a credential.
    origin = models.TextField()
    sealed_address = models.TextField()
    # A signing secret is derived from a salt and the site's secret key.
    salt = models.TextField()
    # Each earlier salt, with the time when it was replaced.
    former_salts = models.JSONField(default=dict)
    cursor = models.TextField()  # Every item up to here has been given a delivery.
    # One worker holds this lease and sends. Each of its writes changes the value, so it also serves
    # as the row's version.
    leased_until = models.BigIntegerField(default=0)

    delivered_at = models.BigIntegerField(default=0)
    # These describe the failures since the last successful delivery.
    failures = models.IntegerField(default=0)
    failing_since = models.BigIntegerField(default=0)
    problem = models.TextField(default="")
    resting_until = models.BigIntegerField(default=0)
    alarmed = models.BooleanField(default=False)
    # The receiver asked for no post before this time. After a 410 it is `clock.NEVER`.
    held_until = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"Webhook {self.pk} to {self.origin}"

    @property
    def is_stopped(self) -> bool:
        return self.held_until == clock.NEVER

    @property
    def state(self) -> str:
        if self.is_stopped:
            return "stopped"
        if self.failures:
            return "down" if self.alarmed else "failing"
        return "working" if self.delivered_at else "new"


class Delivery(models.Model):
    """One item for one webhook. The body is not kept, since it may hold an outside id."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, db_index=False, related_name="deliveries")
    item_number = models.BigIntegerField()
    item_id = models.TextField()
    item_type = models.TextField()
    queued_at = models.BigIntegerField()
    state = models.TextField(choices=State, default=State.WAITING)
    # This is null unless the delivery waits, and `clock.NEVER` while a worker is sending it.
    due_at = models.BigIntegerField(null=True)
    attempts = models.IntegerField(default=0)
    tried_at = models.BigIntegerField(default=0)
    first_failed_at = models.BigIntegerField(default=0)
    rejections = models.IntegerField(default=0)  # Failures for which the item is to blame.
    problem = models.TextField(default="")  # Why the latest attempt failed.

    class Meta:
        default_permissions = ("view",)
        verbose_name_plural = "deliveries"
        indexes = [
            models.Index(fields=["webhook", "id"], name="deliveries_of_webhook"),
            models.Index(fields=["state", "id"], name="deliveries_by_state"),
            models.Index(fields=["webhook", "state", "id"], name="deliveries_of_webhook_by_state"),
            models.Index(
                fields=["webhook", "due_at"],
                condition=Q(due_at__isnull=False),
                name="deliveries_due",
            ),
        ]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
