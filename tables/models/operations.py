"""What running the site needs to remember, outside the ledger. Times are microseconds."""

from django.db import models

from ledger.models import Row, player_column


class Heartbeat(Row):
    """One row: when a web process last could take bets, and since when without a gap."""

    id = models.IntegerField(primary_key=True)
    beat_at = models.BigIntegerField()
    up_since = models.BigIntegerField()

    class Meta:
        db_table = "tables_pulse"

    def __str__(self) -> str:
        return "The heartbeat"


class DatabaseIdentity(models.Model):
    """One row, on PostgreSQL: which database this was. A copy or a promoted standby is another."""

    id = models.IntegerField(primary_key=True)
    identity = models.TextField()

    def __str__(self) -> str:
        return self.identity


class LateCommand(Row):
    """A command refused as stale. The deadline is that of the table at `seen_version`."""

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
    """Something that operators should know of and that is no fact of the ledger."""

    at = models.BigIntegerField(db_index=True)
    kind = models.TextField()
    subject = models.TextField()
    detail = models.TextField()

    def __str__(self) -> str:
        return f"{self.kind}: {self.subject}"
