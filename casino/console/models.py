"""The console's rights, and its record of who was given them."""

from django.db import models

from casino.proof.models import AuditRun
from ledger.models import Player, Players, player_column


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
