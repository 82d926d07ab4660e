"""Grades a player's ended rounds by each game's chart.

Only the choices are stored, on first use. Grades are looked up in the chart each time.
"""

from collections.abc import Sequence

import msgspec

from tables import models
from tables.blackjack.odds.choices import Choice, choices_in
from tables.blackjack.odds.coach import Grade, advise
from tables.blackjack.odds.edge import Odds
from tables.coaching import stored_odds
from tables.coaching.past_funds import PastFunds
from tables.coaching.returns import GameVersion, rules_by_version
from tables.reading import history, stored_rounds

# The report and practice look no further back, so their cost does not grow with a player's history.
RECENT_ROUNDS = 500

_decode_choices = msgspec.json.Decoder(list[Choice]).decode


def recent_rounds(player: int) -> list[tuple[models.Round, models.Seat]]:
    """The player's latest settled rounds, oldest first. They are summed, so none is a room's."""
    latest = history.seats_of(player)[:RECENT_ROUNDS]
    seats = [seat for seat in latest if not (seat.voided or seat.book)]
    rounds = models.Round.objects.in_bulk([seat.round_id for seat in seats])
    return [(rounds[seat.round_id], seat) for seat in reversed(seats)]


def odds_of(ended: Sequence[models.Round]) -> dict[GameVersion, Odds]:
    """The odds of the rules that each round was played by. Any not stored yet take seconds."""
    rules, versions = rules_by_version(), {(each.game, each.game_version) for each in ended}
    return {version: stored_odds.get_or_calculate(rules[version]) for version in versions}


def review(ended: models.Round, player: int) -> list[Grade]:
    if not (choices := choices_made([ended], player)[ended.id]):
        return []
    [odds] = odds_of([ended]).values()
    return graded(odds, choices)


def graded(odds: Odds, choices: Sequence[Choice]) -> list[Grade]:
    return [Grade(choice, advise(odds, choice)) for choice in choices]


def choices_made(ended: Sequence[models.Round], player: int) -> dict[str, list[Choice]]:
    """The player's choices in each round, by the round's id."""
    rows = models.StoredChoices.objects.filter(player_id=player, round__in=[r.id for r in ended])
    found = {id: _decode_choices(choices) for id, choices in rows.values_list("round", "choices")}
    missing = {
        each.id: stored_rounds.steps_of(each.table, stored_rounds.entries_of(each))
        for each in ended
        if each.id not in found
    }
    if missing:
        funds = PastFunds(player, list(missing.values()))
        fresh = {id: list(choices_in(steps, player, funds.before)) for id, steps in missing.items()}
        new_rows = [
            models.StoredChoices(
                round=id, player_id=player, choices=msgspec.json.encode(choices).decode()
            )
            for id, choices in fresh.items()
        ]
        models.StoredChoices.objects.bulk_create(new_rows, ignore_conflicts=True)
        found |= fresh
    return found
