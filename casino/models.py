"""The site's own settings, when its upkeep was last done, and its daily ten."""

from django.conf import settings
from django.db import models

from ledger import clock

# This allows for a day's backup that is late, but not for one that was missed.
BACKUP_STALE_AFTER = 36 * clock.HOUR


class LastRun(models.Model):
    """The last run of a daily job, or of a command that the dashboard reminds the owner of."""

    class Job(models.TextChoices):
        BACKUP = "backup"
        TIDYING = "tidying"
        CHECKPOINT = "checkpoint"
        AUDIT = "audit"
        PACKING = "packing"
        BACKUP_COMMAND = "casino backup"
        SAVE_KEYS_COMMAND = "casino save-keys"

    job = models.TextField(primary_key=True, choices=Job)
    finished_at = models.BigIntegerField(null=True)  # A run that fails does not count.
    # No worker starts the job before this, because another has it or it has just failed.
    held_until = models.BigIntegerField(default=0)
    detail = models.TextField(default="")  # For `casino save-keys`, a digest of the keys saved.
    # When the job was first scheduled. The first finished run resets it to 0.
    added_at = models.BigIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.job

    @classmethod
    def record(cls, job: Job, detail: str = "") -> None:
        cls(job=job, finished_at=clock.now(), detail=detail).save()

    @classmethod
    def latest_of(cls, *jobs: Job) -> int | None:
        """When one of the jobs last finished. A time from a clock that was ahead is ignored."""
        runs = cls.objects.filter(job__in=jobs, finished_at__lt=clock.now() + clock.HOUR)
        return max(filter(None, runs.values_list("finished_at", flat=True)), default=None)


class SiteRecord(models.Model):
    """The one row that holds what `casino.site_settings` reads."""

    revision = models.IntegerField(default=0)
    values = models.JSONField(default=dict)  # Only those that differ from the defaults.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"The site's settings, revision {self.revision}"


class SiteImage(models.Model):
    """The site's logo, or an icon that was made from it."""

    name = models.TextField(primary_key=True)
    png = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class DailyHand(models.Model):
    """One of a day's ten hands. Its counts are kept up as players answer, so no page sums them."""

    day = models.DateField()
    number = models.SmallIntegerField()
    question = models.TextField()  # The rules, the hand and the coach's advice, as JSON.
    answered = models.IntegerField(default=0)
    right = models.IntegerField(default=0)

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["day", "number"], name="one_daily_hand"),)

    def __str__(self) -> str:
        return f"Hand {self.number} of {self.day}"


class DailyResult(models.Model):
    """A player's first tries at a day's hands, in order."""

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_index=False)
    day = models.DateField(db_index=True)
    moves = models.JSONField(default=list)
    score = models.SmallIntegerField(default=0)
    streak = models.IntegerField(default=0)  # Days in a row on which all ten were answered.

    class Meta:
        default_permissions = ()
        constraints = (models.UniqueConstraint(fields=["player", "day"], name="one_daily_result"),)

    def __str__(self) -> str:
        return f"Player {self.player_id} on {self.day}"
