"""Keeps one operator from overwriting another's change, in the console and in the API alike."""

from contextlib import AbstractContextManager

from django.db.models import OuterRef, QuerySet

from casino.accounts.resending.once import alone
from ledger.models import NotableEvent

LONGEST_REASON = 300


def one_at_a_time(stream: str) -> AbstractContextManager[None]:
    """Hold this from checking what the operator saw until the change is made."""
    return alone(f"changing {stream}")


def versions_of_changes(stream: str | OuterRef, *types: str) -> QuerySet[NotableEvent, int]:
    """Newest first."""
    changes = NotableEvent.objects.filter(stream=stream, type__in=types)
    return changes.order_by("-version").values_list("version", flat=True)


def tidy_reason(typed: str) -> str:
    return " ".join(typed.split())
