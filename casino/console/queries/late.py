"""Commands that arrived too late, each with the deadline of the decision that it answered."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import cast

from ledger.models import Player
from tables.blackjack.commands import Play
from tables.blackjack.events import ClockRestarted
from tables.blackjack.legality import is_stale
from tables.blackjack.record import Step
from tables.models import LateCommand

SHOWN = 50


@dataclass
class LateArrival:
    player: Player
    type: str
    seen_version: int
    arrived_at: int
    deadline: int | None

    @property
    def overdue(self) -> int | None:
        """How long after the deadline it arrived. None if it was in time but out of date."""
        if self.deadline is None or self.arrived_at < self.deadline:
            return None
        return self.arrived_at - self.deadline


def late_commands(steps: Sequence[Step]) -> list[LateArrival]:
    """The late commands of one round. `steps` must start at the round's opening."""
    first, last = steps[0].table, steps[-1].table
    rows = LateCommand.objects.filter(
        table=first.id, seen_version__range=(first.version, last.version)
    ).select_related("player")
    return [
        LateArrival(
            row.player,
            row.type,
            row.seen_version,
            row.arrived_at,
            _deadline(row, steps[row.seen_version - first.version :]),
        )
        for row in rows.order_by("seen_version", "id")[:SHOWN]
    ]


def _deadline(late: LateCommand, since_seen: Sequence[Step]) -> int | None:
    """The deadline that the player saw, or the later one if an outage restarted their clock."""

    def still_open(step: Step) -> bool:
        return not is_stale(step.table, late.player_id, cast(Play, late.type), late.seen_version)

    table = since_seen[0].table
    for step in takewhile(still_open, since_seen):
        if isinstance(step.event, ClockRestarted):
            table = step.table
    spot = table.unanswered(late.player_id)
    return table.insurance_deadline(spot) if spot else table.deadline
