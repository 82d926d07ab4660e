"""The incidents that someone must look into."""

from django.db.models import QuerySet

from tables.models import Incident

KINDS = (
    "audit_failed", "checkpoint_refused", "database_went_back", "loss_accepted", "set_aside",
    "return_alarm", "improbable_player",
)  # fmt: skip


def alarms() -> QuerySet[Incident]:
    return Incident.objects.filter(kind__in=KINDS)


def unacknowledged() -> QuerySet[Incident]:
    return alarms().filter(acknowledgement=None).order_by("-id")
