"""The console's rights, and its records of what staff did, saw and were told."""

from django.db import models

from casino.proof.models import AuditRun
from ledger.models import Player, Players, player_column
from tables.models import Incident


class Audit(AuditRun):
    """An audit's run, under the name that operators know it by."""

    class Meta:
        proxy = True
        default_permissions = ("view",)


class _Staff(Players):
    use_in_migrations = False

    def get_queryset(self) -> models.QuerySet[Player]:
        return super().get_queryset().filter(is_staff=True)


class StaffMember(Player):
    objects = _Staff()  # type: ignore[misc]

    class Meta:
        proxy = True
        default_permissions = ("view",)
        verbose_name_plural = "staff"


class StaffChange(models.Model):
    """A change to staff rights. It is no Incident, or failed sign-ins could crowd it out."""

    at = models.BigIntegerField(db_index=True)
    actor = player_column()
    member = player_column()
    before = models.TextField()
    after = models.TextField()
    reason = models.TextField()

    class Meta:
        default_permissions = ()
        # A permission must belong to some model; these are the whole console's.
        permissions = [
            ("read_reports", "Can read reports and significant events"),
            ("prove_books", "Can read the ledger, start audits and download the evidence"),
            ("run_floor", "Can change games and tables, pause, and void"),
            ("protect_players", "Can suspend players and set their limits"),
            ("adjust_balances", "Can adjust balances"),
        ]

    def __str__(self) -> str:
        return f"{self.before} to {self.after}"


class RecordedAction(models.Model):
    """An operator's action that has no place in the ledger. It is kept for ever."""

    at = models.BigIntegerField(db_index=True)
    actor = player_column()
    reason = models.TextField()

    class Meta:
        abstract = True
        default_permissions = ()


class Acknowledgement(RecordedAction):
    alarm = models.OneToOneField(Incident, models.DO_NOTHING, related_name="acknowledgement")

    def __str__(self) -> str:
        return f"Acknowledgement of alarm {self.alarm_id}"


class ResetLink(RecordedAction):
    """Says that a player was given a link to choose a new password. The link is not stored."""

    player = player_column()

    def __str__(self) -> str:
        return f"Reset link for player {self.player_id}"


class Resend(RecordedAction):
    """Says that a webhook's deliveries were sent again. It names them, since it outlasts them."""

    what = models.TextField()

    def __str__(self) -> str:
        return self.what


class KeyAction(models.Model):
    """What was done to a key of the operator's API, or by one, that has no place in the ledger."""

    class What(models.TextChoices):
        KEY_MADE = "key_made", "API key made"
        KEY_REVOKED = "key_revoked", "API key revoked"
        PLAYER_MADE = "player_made", "Outside player made"
        PLAYER_RENAMED = "player_renamed", "Outside player renamed"
        SESSION_GIVEN = "session_given", "Token and launch link given"

    at = models.BigIntegerField(db_index=True)
    what = models.TextField(choices=What)
    actor = player_column(null=True)
    reason = models.TextField()
    player = player_column()  # Or the account of the key that was made or revoked.

    class Meta:
        default_permissions = ()
        # The significant events leave sessions out, and must not read through them.
        indexes = [
            models.Index(
                fields=["at"], condition=~models.Q(what="session_given"), name="key_action_rare"
            )
        ]

    def __str__(self) -> str:
        return self.get_what_display()


class AdjustmentRequest(RecordedAction):
    """A large adjustment, which reaches the ledger only once a second member approves it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        REFUSED = "refused"

    player = player_column()
    amount = models.BigIntegerField()
    round = models.TextField(default="")
    state = models.TextField(choices=State, default=State.WAITING)
    decided_at = models.BigIntegerField(null=True, db_index=True)
    decider = player_column(null=True)
    decider_reason = models.TextField(default="")

    class Meta:
        default_permissions = ("view",)
        verbose_name_plural = "approvals"
        constraints = [
            models.UniqueConstraint(
                fields=["player"], condition=models.Q(state="waiting"), name="one_request_waits"
            )
        ]

    def __str__(self) -> str:
        return f"Request {self.pk}"


class CommandRun(models.Model):
    """An action taken on the command line.

    The system user is kept out of the ledger, because players can read many of its events.
    """

    at = models.BigIntegerField(db_index=True)
    user = models.TextField()
    command = models.TextField()
    reason = models.TextField()
    player = player_column(null=True)
    # The event that it caused, if there is a single one.
    stream = models.TextField(default="")
    version = models.IntegerField(default=0)

    class Meta:
        default_permissions = ()
        indexes = [models.Index(fields=["stream", "version"], name="command_of_event")]

    def __str__(self) -> str:
        return self.command


class Alert(models.Model):
    """A message for CASINO_ALERT_URL. Its row outlasts the sending, so that it is sent once."""

    alarm = models.OneToOneField(Incident, models.DO_NOTHING, null=True, related_name="alert")
    day = models.DateField(null=True, unique=True)  # Set for a day's checkpoint.
    attempts = models.IntegerField(default=0)
    due_at = models.BigIntegerField(null=True, default=0, db_index=True)  # Null once it is sent.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"The checkpoint of {self.day}" if self.day else f"Alarm {self.alarm_id}"


class Look(models.Model):
    """A member of staff saw something of a player's, or downloaded a file."""

    class What(models.TextChoices):
        PAGE = "page", "Player’s page"
        STATEMENT = "statement"
        ROUNDS = "rounds", "List of rounds"
        ROUND = "round"
        EVENTS = "events", "Raw events"
        REPLAY = "replay", "Private replay"
        TABLE = "table", "Private table"
        ROOM = "room"
        DOWNLOAD = "download"

    at = models.BigIntegerField()
    hour = models.IntegerField()  # Since 1970. The same look again in that hour adds no row.
    member = player_column()
    what = models.TextField(choices=What)
    player = player_column(null=True)  # Null for a download.
    subject = models.TextField(default="")  # The round, table, room, stream or file.

    class Meta:
        default_permissions = ("view",)
        verbose_name_plural = "who looked"
        constraints = [
            models.UniqueConstraint(
                fields=["hour", "member", "what", "subject", "player"], name="one_look_an_hour"
            ),
            models.UniqueConstraint(
                fields=["hour", "member", "subject"],
                condition=models.Q(player=None),
                name="one_download_an_hour",
            ),
        ]
        indexes = [
            models.Index(fields=["member", "id"], name="looks_by_member"),
            models.Index(fields=["player", "id"], name="looks_at_player"),
        ]

    def __str__(self) -> str:
        return f"Look {self.pk}"
