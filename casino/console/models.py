"""The console's rights, and its records of what staff did, saw and were told."""

from django.db import models

from casino.proof.models import AuditRun
from ledger import clock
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


class LogEntry(models.Model):
    """Something that staff, a key or the command line did, and that has no place in the ledger.

    Players can read many of the ledger's events, so a name such as a system user's is kept here.
    `queries.event_summaries.of_log_entry` puts an entry into words.
    """

    class Kind(models.TextChoices):
        STAFF_CHANGED = "staff_changed", "Staff changed"  # data: before, after
        RESET_LINK_GIVEN = "reset_link_given", "Reset link given"
        GUEST_LINK_GIVEN = "guest_link_given", "Guest’s link given"
        RENAMED_BY_STAFF = "renamed_by_staff", "Player renamed"
        NAME_FREED = "name_freed", "Name freed"
        # Who caused a ledger event and why, if the event has no field for that. It is shown as part
        # of the event.
        REASON_GIVEN = "reason_given", "Reason given"
        ALARM_ACKNOWLEDGED = "alarm_acknowledged", "Alarm acknowledged"
        WEBHOOK_RESENT = "webhook_resent", "Webhook resent"  # data: what
        COMMAND_RUN = "command_run", "Command run"  # data: user, command
        SITE_CHANGED = "site_changed", "Site changed"  # data: user, changes
        # The data of these two: id, uses, expires_at.
        SITE_INVITATION_MADE = "site_invitation_made", "Invitation made"
        SITE_INVITATION_WITHDRAWN = "site_invitation_withdrawn", "Invitation withdrawn"
        SEASON_ENDED = "season_ended", "Season ended"  # data: name, winners
        KEY_MADE = "key_made", "API key made"
        KEY_REVOKED = "key_revoked", "API key revoked"
        PLAYER_MADE = "player_made", "Outside player made"
        PLAYER_RENAMED = "player_renamed", "Outside player renamed"
        SESSION_GIVEN = "session_given", "Token and launch link given"
        SIGNED_OUT = "signed_out", "Outside player signed out"

    at = models.BigIntegerField(default=clock.now)
    kind = models.TextField(choices=Kind)
    actor = player_column(null=True)  # Null if the command line or the site itself acted.
    subject = player_column(null=True)  # The player, member of staff or key that it concerns.
    reason = models.TextField(default="")
    data = models.JSONField(default=dict)
    # An acknowledgement is looked up by its alarm, and a command by the event that it caused.
    # Those lookups need indexes, so these are columns and not part of `data`.
    alarm = models.OneToOneField(
        Incident, models.DO_NOTHING, null=True, related_name="acknowledgement"
    )
    stream = models.TextField(default="")
    version = models.IntegerField(default=0)

    class Meta:
        default_permissions = ()
        # A permission must belong to some model, so the whole console's are declared on this one.
        permissions = [
            ("read_reports", "Can read reports and significant events"),
            ("prove_books", "Can read the ledger, start audits and download the evidence"),
            ("run_floor", "Can change games and tables, pause, and void"),
            ("protect_players", "Can suspend players and set their limits"),
            ("adjust_balances", "Can adjust balances"),
        ]
        indexes = [
            models.Index(fields=["kind", "at"], name="log_by_kind"),
            models.Index(fields=["stream", "version"], name="log_by_event"),
        ]

    def __str__(self) -> str:
        return self.get_kind_display()


class AdjustmentRequest(models.Model):
    """A large adjustment, which reaches the ledger only once a second member approves it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        APPROVED = "approved"
        REFUSED = "refused"

    at = models.BigIntegerField(db_index=True)
    actor = player_column()
    reason = models.TextField()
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


class Alert(models.Model):
    """A message for CASINO_ALERT_URL. Its row is kept after sending, so it is not queued again."""

    alarm = models.OneToOneField(Incident, models.DO_NOTHING, null=True, related_name="alert")
    day = models.DateField(null=True, unique=True)  # Set for a day's checkpoint.
    attempts = models.IntegerField(default=0)
    due_at = models.BigIntegerField(null=True, default=0, db_index=True)  # Null once it is sent.
    problem = models.TextField(default="")  # Why the latest attempt failed.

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
    # This counts hours since 1970. Repeating a look within one hour adds no row.
    hour = models.IntegerField()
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
