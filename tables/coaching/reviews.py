"""The coach's reviews. Each is calculated on first use, so pages fetch them after loading."""

from collections import Counter
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from tables import models
from tables.blackjack.odds.coach import Choice
from tables.coaching import calculator_process
from tables.coaching.returns import GameVersion, odds_by_version
from tables.reading import history, stored_rounds

RECENT_ROUNDS = 100
MISTAKES_SHOWN = 5


class PlaySummary(Struct):
    """Sums up a player's latest rounds, in cents: net = luck - house_edge - mistakes_cost."""

    rounds: int
    decisions: int
    best_moves: int
    net: int
    house_edge: int
    mistakes_cost: int
    luck: int
    costliest: list[tuple[str, Choice]]  # The worst mistakes, each with its round's id.


def choices_in(ended: Sequence[models.Round], player: int) -> dict[str, list[Choice]]:
    """The player's decisions in each round, by the round's id."""
    rows = models.Review.objects.filter(player_id=player, round__in=[each.id for each in ended])
    found = {row.round: msgspec.json.decode(row.choices, type=list[Choice]) for row in rows}
    if missing := [each for each in ended if each.id not in found]:
        reviewed = calculator_process.choices([_played(each, player) for each in missing])
        fresh = {each.id: choices for each, choices in zip(missing, reviewed, strict=True)}
        new_rows = [
            models.Review(round=id, player_id=player, choices=msgspec.json.encode(each).decode())
            for id, each in fresh.items()
        ]
        models.Review.objects.bulk_create(new_rows, ignore_conflicts=True)
        found |= fresh
    return found


def _played(ended: models.Round, player: int) -> calculator_process.Played:
    events = [(entry.type, entry.payload) for entry in stored_rounds.entries_of(ended)]
    return calculator_process.Played(player, ended.table, ended.first_version, events)


def report(player: int) -> PlaySummary | None:
    """Returns None until the player has a settled round of a game whose odds are known."""
    seats = {s.round_id: s for s in history.seats_of(player).filter(voided=False)[:RECENT_ROUNDS]}
    odds = odds_by_version()
    ended = [
        r for r in models.Round.objects.filter(id__in=seats) if (r.game, r.game_version) in odds
    ]
    if not ended:
        return None
    bets = Counter[GameVersion]()
    for each in ended:
        bets[each.game, each.game_version] += seats[each.id].bet
    # The edge on one small bet is under a cent, so each game's bets are summed before rounding.
    edge = sum(round(bet * odds[game].house_edge_percent / 100) for game, bet in bets.items())
    made = [(id, choice) for id, choices in choices_in(ended, player).items() for choice in choices]
    mistakes = sorted((m for m in made if m[1].move != m[1].best), key=lambda m: -m[1].cost)
    net, cost = sum(seats[each.id].net for each in ended), sum(m[1].cost for m in mistakes)
    return PlaySummary(
        rounds=len(ended),
        decisions=len(made),
        best_moves=len(made) - len(mistakes),
        net=net,
        house_edge=edge,
        mistakes_cost=cost,
        luck=net + edge + cost,
        costliest=[mistake for mistake in mistakes[:MISTAKES_SHOWN] if mistake[1].cost],
    )
