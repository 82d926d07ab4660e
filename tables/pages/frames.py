"""Frames for the scripts to draw. A frame is a table's state after one event."""

from collections.abc import Mapping, Sequence
from typing import Any

from ledger.codec import published
from ledger.models import Player
from tables import models
from tables.blackjack.events import BetPlaced
from tables.blackjack.record import MOVE_OF, Step
from tables.blackjack.state import Table
from tables.blackjack.view import table_view
from tables.reading import stored_rounds
from tables.wording.events import is_automatic


def frame(table: Table, names: Mapping[int, str]) -> dict[str, Any]:
    """A table's view, and whether its round is over."""
    ending = "voided" if table.voided else "settled"
    return table_view(table, names) | {"ending": ending if table.stage == "ended" else None}


def names_in(steps: Sequence[Step]) -> dict[int, str]:
    players = {player for step in steps for player in step.table.holders.values()}
    return dict(Player.objects.filter(pk__in=players).values_list("pk", "username"))


def ending_of(round: models.Round) -> dict[str, Any]:
    """What the table still shows of an ended round: its last frame, and any automatic moves."""
    entries = stored_rounds.entries_of(round)
    steps = stored_rounds.steps_of(round.table, entries)
    automatic = [
        entry
        for entry, step in zip(entries, steps, strict=True)
        if type(step.event) in (*MOVE_OF, BetPlaced) and is_automatic(step.event)
    ]
    return {
        "id": round.id,
        "frame": frame(steps[-1].table, names_in(steps)),
        "automatic": published(automatic),
    }
