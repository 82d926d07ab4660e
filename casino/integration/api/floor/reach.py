"""What a key may see: the shared tables, and the private tables of this API's own players.

A key cannot see rooms, or their tables and rounds. The feed reports only how each one ended.
"""

from django.db.models import Exists, OuterRef, Q, QuerySet

from casino.integration.models import OutsidePlayer
from tables import models


def tables() -> QuerySet[models.Table]:
    return models.Table.objects.house().filter(Q(owner=None) | Q(owner__outside__isnull=False))


def rounds() -> QuerySet[models.Round]:
    return models.Round.objects.filter(Exists(tables().filter(id=OuterRef("table"))))


def has_stream(stream: str) -> bool:
    kind, _, name = stream.partition(":")
    if kind == "table":
        return tables().filter(id=name).exists()
    if kind == "wallet":
        return name.isdecimal() and OutsidePlayer.objects.filter(pk=int(name)).exists()
    return kind in ("game", "casino")
