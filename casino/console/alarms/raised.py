"""The incidents that someone must look into."""

from django.db.models import QuerySet

from tables.models import Incident
from tables.models.operations import ALARM_KINDS


def alarms() -> QuerySet[Incident]:
    return Incident.objects.filter(kind__in=ALARM_KINDS)


def unacknowledged() -> QuerySet[Incident]:
    return alarms().filter(acknowledgement=None).order_by("-id")
