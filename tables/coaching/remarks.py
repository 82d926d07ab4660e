"""What a card counter would have done in a round. It is slow to work out, so it is stored."""

from typing import NamedTuple

import msgspec

from tables import models
from tables.blackjack.commands import Play
from tables.blackjack.odds.counter import Count
from tables.coaching import calculator_process, reviews
from tables.reading import stored_rounds


class Remark(NamedTuple):
    step: int
    move: Play  # The counter's move, among those that were open to the player.
    cents: dict[Play, int]  # The expected net of each of those moves.


def remarks_on(ended: models.Round, player: int) -> list[Remark]:
    counts = {c.version - ended.first_version: c.values for c in _counts(ended, player)}
    remarks = []
    for choice in reviews.choices_made([ended], player)[ended.id]:
        values = counts[choice.step]
        cents = {play: round(choice.bet * values[play]) for play in choice.legal}
        remarks.append(Remark(choice.step, max(choice.legal, key=values.__getitem__), cents))
    return remarks


def _counts(ended: models.Round, player: int) -> list[Count]:
    # Rows from release 0.1.0 also hold its grades, which decoding leaves out.
    if row := models.Review.objects.filter(player_id=player, round=ended.id).first():
        return msgspec.json.decode(row.choices, type=list[Count])
    events = [(entry.type, entry.payload) for entry in stored_rounds.entries_of(ended)]
    played = calculator_process.Played(player, ended.table, ended.first_version, events)
    counts = calculator_process.counts(played)
    text = msgspec.json.encode(counts).decode()
    row = models.Review(round=ended.id, player_id=player, choices=text)
    models.Review.objects.bulk_create([row], ignore_conflicts=True)
    return counts
