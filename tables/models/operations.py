"""What the site stores outside the ledger, such as tokens and odds. Times are microseconds."""

import logging
from typing import Any

from django.conf import settings
from django.db import models, transaction

from ledger import clock, feed
from ledger.models import Row, player_column

log = logging.getLogger(__name__)

REMINDER_INTERVAL = clock.DAY
# The incidents that someone must look into.
ALARM_KINDS = (
    "audit_failed", "checkpoint_refused", "database_went_back", "loss_accepted", "set_aside",
    "return_alarm", "improbable_player", "webhook_down", "webhook_missed_items", "many_voids",
    "daily_job_failed", "backup_overdue", "mail_not_sent",
)  # fmt: skip


class Heartbeat(Row):
    """A single row: when a writer was last able to take bets, and when the last outage ended."""

    id = models.IntegerField(primary_key=True)
    beat_at = models.BigIntegerField()
    up_since = models.BigIntegerField()

    class Meta:
        db_table = "tables_pulse"

    def __str__(self) -> str:
        return "The heartbeat"


class LastSweep(models.Model):
    """A single row: when a worker last looked for deadlines, to within a few seconds."""

    id = models.IntegerField(primary_key=True)
    at = models.BigIntegerField()

    def __str__(self) -> str:
        return "The last sweep"


class DatabaseIdentity(models.Model):
    """A single row that identifies the PostgreSQL database in which it was written.

    In a restored copy or a promoted standby it no longer matches, which is how those are noticed.
    """

    id = models.IntegerField(primary_key=True)
    identity = models.TextField()

    def __str__(self) -> str:
        return self.identity


class LateCommand(Row):
    """A command that was refused as stale, kept so that an operator can see how late it was.

    The deadline that it missed is the one that the table had at `seen_version`.
    """

    table = models.TextField()
    seen_version = models.BigIntegerField()
    player = player_column()
    type = models.TextField()
    arrived_at = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["table", "seen_version"])]

    def __str__(self) -> str:
        return f"{self.type} at {self.table}"


class SetAside(models.Model):
    """A table whose clock keeps failing, which the sweep leaves alone until `retry_at`."""

    table = models.TextField(primary_key=True)
    failures = models.IntegerField()
    retry_at = models.BigIntegerField()

    def __str__(self) -> str:
        return self.table


class Incident(models.Model):
    """Something that operators should know about, but that does not belong in the ledger."""

    at = models.BigIntegerField(db_index=True)
    kind = models.TextField()
    subject = models.TextField()
    detail = models.TextField()

    class Meta:
        # Finds the few alarms among the many failed sign-ins.
        indexes = [models.Index(fields=["kind", "at"], name="incident_kind")]

    def __str__(self) -> str:
        return f"{self.kind}: {self.subject}"

    def save(self, *args: Any, **options: Any) -> None:
        with transaction.atomic():
            if self._state.adding and self.kind in ALARM_KINDS:
                feed.publish("alarm.raised", self.at, {"kind": self.kind})
            super().save(*args, **options)

    @classmethod
    def record(cls, kind: str, subject: str, detail: str) -> None:
        cls.objects.create(at=clock.now(), kind=kind, subject=subject, detail=detail)

    @classmethod
    def was_reported(cls, kind: str, subject: str, since: int = 0) -> bool:
        """Whether such an incident was recorded after `since` and in the last day."""
        now = clock.now()
        # A time in the future came from a clock that was ahead, and is ignored.
        latest = now + clock.MINUTE
        earliest = max(since if since <= latest else 0, now - REMINDER_INTERVAL)
        recent = cls.objects.filter(at__gt=earliest, at__lte=latest)
        return recent.filter(kind=kind, subject=subject).exists()

    @classmethod
    def report_once(cls, kind: str, subject: str, detail: str, since: int = 0) -> None:
        """Tells operators of something that lasts, without repeating it more than once a day."""
        if not cls.was_reported(kind, subject, since):
            log.error("%s", detail)
            cls.record(kind, subject, detail)


class AttemptCount(models.Model):
    """How often someone has tried something that is limited, such as signing in."""

    key = models.CharField(max_length=64, unique=True)
    since = models.BigIntegerField(db_index=True)
    count = models.IntegerField()

    def __str__(self) -> str:
        return self.key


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


class CourseResult(models.Model):
    """A set of questions that a player finished in the counting course."""

    player = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    step = models.TextField()
    right = models.IntegerField()
    asked = models.IntegerField()
    milliseconds = models.IntegerField()
    at = models.BigIntegerField(default=clock.now)

    def __str__(self) -> str:
        return f"{self.step}: {self.right} of {self.asked}"


class StoredOdds(models.Model):
    rules = models.TextField(primary_key=True)
    odds = models.TextField()

    class Meta:
        db_table = "tables_keptodds"

    def __str__(self) -> str:
        return self.rules


class PlayersRound(models.Model):
    """Cached JSON about one player's choices in one round. Rows are safe to delete."""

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
