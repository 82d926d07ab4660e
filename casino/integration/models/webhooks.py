from django.db import models
from django.db.models import Q


class Webhook(models.Model):
    """An address that is posted each item of the feed. No column holds a secret in the clear."""

    created_at = models.BigIntegerField()
    origin = models.TextField()  # The scheme, host and port. The rest may be a credential.
    sealed_address = models.TextField()
    # A signing secret is derived from a salt and the site's secret key.
    salt = models.TextField()
    former_salt = models.TextField(default="")
    renewed_at = models.BigIntegerField(default=0)
    cursor = models.TextField()  # Every item up to here has been given a delivery.
    # One worker sends at a time. Each of its writes changes this, so it is also the row's version.
    leased_until = models.BigIntegerField(default=0)

    delivered_at = models.BigIntegerField(default=0)
    # These describe the failures since then.
    failures = models.IntegerField(default=0)
    failing_since = models.BigIntegerField(default=0)
    problem = models.TextField(default="")
    resting_until = models.BigIntegerField(default=0)
    alarmed = models.BooleanField(default=False)

    class Meta:
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"Webhook {self.pk} to {self.origin}"

    @property
    def state(self) -> str:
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
    # It is null unless the delivery waits, and `clock.NEVER` while a worker has it in hand.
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
