"""Keeps a player's latest results in the counting course."""

from typing import Annotated, Literal, TypeAlias

from django.db import transaction
from msgspec import Meta, Struct, structs

from ledger import clock
from ledger.models import Player
from tables.models import CourseResult

Step: TypeAlias = Literal["values", "running", "true", "indices", "insurance"]

RESULTS_KEPT = 10  # This many are kept for each player and step.


class Result(Struct):
    """A finished set of questions."""

    step: Step
    right: Annotated[int, Meta(ge=0)]  # Questions answered right at the first try.
    asked: Annotated[int, Meta(ge=1, le=100)]
    milliseconds: Annotated[int, Meta(ge=0, lt=2**31)]  # The time spent on first tries.

    def __post_init__(self) -> None:
        if self.right > self.asked:
            raise ValueError("`right` cannot be more than `asked`")


def keep(player: int, result: Result) -> None:
    with transaction.atomic():
        # The lock keeps a result from arriving just after the account has closed.
        if not Player.objects.select_for_update(no_key=True).filter(pk=player, is_active=True):
            return
        CourseResult.objects.create(player_id=player, **structs.asdict(result))
        own = CourseResult.objects.filter(player=player, step=result.step)
        own.exclude(pk__in=own.order_by("-pk")[:RESULTS_KEPT]).delete()


def results_of(player: int) -> list[dict[str, object]]:
    """A player's results, oldest first."""
    rows = CourseResult.objects.filter(player=player).order_by("pk")
    fields = rows.values("step", "right", "asked", "milliseconds", "at")
    return [{**row, "at": clock.iso(row["at"])} for row in fields]
