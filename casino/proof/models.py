"""Checkpoints, the audit's mark, and the record of audits. Times are microseconds."""

import msgspec
from django.db import models

from casino.proof.checks.findings import Fault
from casino.proof.randomness import RandomnessReport
from casino.proof.reporting import void_lines
from ledger import clock
from ledger.models import Player, Row, player_column

# An audit with no heartbeat for this long is taken to have lost its process.
LONGEST_SILENCE = 2 * clock.MINUTE


class StoredCheckpoint(Row):
    """A signed checkpoint. Database triggers refuse any UPDATE, DELETE or TRUNCATE."""

    number = models.IntegerField(primary_key=True)
    at = models.BigIntegerField()
    line = models.TextField()  # It is stored exactly as auditors download it.

    class Meta:
        db_table = "proof_checkpoint"

    def __str__(self) -> str:
        return f"Checkpoint {self.number}"


class SignedHead(Row):
    """A stream's head as last signed. If damaged, it is rebuilt from the checkpoints."""

    stream = models.TextField(primary_key=True)
    version = models.IntegerField()
    hash = models.BinaryField(max_length=32)
    seal = models.BinaryField(max_length=16)  # Only the holder of the signing key can make one.

    def __str__(self) -> str:
        return f"{self.stream} {self.version}"


class StoredMark(Row):
    """The signed mark of the last clean audit. There is at most one row."""

    id = models.IntegerField(primary_key=True)
    text = models.TextField()
    signature = models.TextField()

    def __str__(self) -> str:
        return "The audit's mark"


class MarkedStream(Row):
    """Where a clean audit left a stream. The mark's seal covers every one of these rows."""

    stream = models.TextField(primary_key=True)
    stamp = models.TextField()  # The stream's last version and its head row, as text.
    # The seal covers this digest of `text`, so that checking it need not read `text`.
    digest = models.TextField()
    text = models.TextField()  # A StreamMark, in JSON.

    def __str__(self) -> str:
        return self.stream


class AuditRun(models.Model):
    class Kind(models.TextChoices):
        COMPLETE = "complete", "Complete"
        NEW = "new", "New play"
        ROLLING = "rolling", "New play and a slice"

    class Result(models.TextChoices):
        RUNNING = "running"
        PASSED = "passed"
        FAILED = "failed"
        ABANDONED = "abandoned"  # It did not finish, so it proves nothing.

    class Origin(models.TextChoices):
        CONSOLE = "console"
        NIGHTLY = "nightly"
        COMMAND = "command"
        API = "api", "API"

    result = models.TextField(choices=Result, default=Result.RUNNING)
    origin = models.TextField(choices=Origin)
    # This is the kind that was asked for. At the end it changes to complete, if the audit had to
    # check everything.
    kind = models.TextField(choices=Kind, default=Kind.COMPLETE)
    attempts = models.IntegerField(default=0)  # How often a worker has started it.
    started_by = player_column(null=True)
    # Only an audit started through the API needs a reason.
    reason = models.TextField(default="", db_default="")
    started_at = models.BigIntegerField()
    alive_at = models.BigIntegerField()
    # An abandoned audit has no finishing time.
    finished_at = models.BigIntegerField(null=True, db_index=True)
    night = models.DateField(null=True, unique=True)
    in_background = models.BooleanField(default=False)
    events_done = models.BigIntegerField(default=0)
    events_total = models.BigIntegerField(default=0)
    rounds = models.BigIntegerField(default=0)
    fault_count = models.BigIntegerField(default=0)
    listed_faults = models.TextField(default="[]")
    coverage = models.JSONField(default=list)  # Sentences on what it checked and what it trusted.
    unproved = models.JSONField(default=list)
    # This counts voids by who ordered them. It is null until the audit finishes, and for audits by
    # releases that did not count them.
    voids = models.JSONField(null=True)
    summary = models.TextField(default="")
    stored_randomness = models.TextField(default="")  # Empty unless the audit has finished.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["in_background"],
                condition=models.Q(in_background=True, result="running"),
                name="one_audit_in_the_background",
            )
        ]

    def __str__(self) -> str:
        return f"Audit {self.pk}"

    @property
    def state(self) -> str:
        """`result`, except that a run whose process died shows as abandoned at once."""
        died = self.result == self.Result.RUNNING and clock.has_passed(
            LONGEST_SILENCE, self.alive_at, clock.now()
        )
        return self.Result.ABANDONED if died else self.result

    @property
    def percent(self) -> int:
        return min(100, 100 * self.events_done // max(self.events_total, 1))

    @property
    def faults(self) -> list[Fault]:
        """The faults that were listed, which are capped. `fault_count` counts them all."""
        return msgspec.json.decode(self.listed_faults, type=list[Fault])

    @property
    def names_of_voiders(self) -> dict[str, str]:
        """Names are looked up when shown, so that closing an account leaves no name here."""
        numbers = [int(actor) for actor in self.voids or () if actor.isdecimal()]
        numbers = [number for number in numbers if number < 2**63]  # A forged one can be any size.
        accounts = Player.objects.filter(id__in=numbers).values_list("id", "username")
        return {str(number): name for number, name in accounts}

    @property
    def void_lines(self) -> list[str]:
        return list(void_lines(self.voids or {}, self.names_of_voiders))

    @property
    def randomness(self) -> RandomnessReport | None:
        stored = self.stored_randomness
        return msgspec.json.decode(stored, type=RandomnessReport) if stored else None
