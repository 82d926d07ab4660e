"""Grades a player's ended rounds by each game's chart.

Only the choices are stored, on first use. Grades are looked up in the chart each time.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from ledger import store
from ledger.models import Player
from ledger.wallets.events import Payment
from ledger.wallets.past import PastState, protected_states, states_since
from ledger.wallets.state import WalletState
from tables import models
from tables.blackjack.commands import Play
from tables.blackjack.events import RoundOpened
from tables.blackjack.legality import Funds
from tables.blackjack.odds.choices import Choice, choices_in
from tables.blackjack.odds.coach import Count, Grade, advise, departure
from tables.blackjack.odds.counting import true_count
from tables.blackjack.odds.edge import Odds
from tables.blackjack.record import Step
from tables.blackjack.rules import Rules
from tables.blackjack.state import Table
from tables.coaching import calculator_process, stored_odds
from tables.coaching.returns import GameVersion, rules_by_version
from tables.coaching.running_count import count_at
from tables.reading import history, stored_rounds
from tables.streams import money
from tables.streams.table import table_stream


class PastFunds:
    """What a player could afford at each past move, which decides the moves open to them.

    The wallet's events are read once for all the rounds, from the first bet to the last payment.
    """

    def __init__(self, player: int, rounds: Sequence[Sequence[Step]]) -> None:
        paying = [
            step
            for steps in rounds
            if not steps[0].table.seating
            for step in steps
            if isinstance(step.event, money.Paying) and step.event.player == player
        ]
        # After the clock was set back, release 0.1.0 could date a payment before its table's event.
        if paying and not self._read(player, min(map(_clock_at, paying)), paying):
            self._read(player, 0, paying)
        self._player = player
        in_rooms = [steps for steps in rounds if steps[0].table.seating]
        self._protected = list(protected_states(player)) if in_rooms else []
        self._room_tables = {
            (step.table.id, step.table.version): step.table for steps in in_rooms for step in steps
        }

    def _read(self, player: int, since: int, paying: Sequence[Step]) -> bool:
        """Reads the wallet from `since`. Returns whether it found every payment of `paying`."""
        awaited = {(step.table.id, step.table.version) for step in paying}
        self._past: list[PastState] = []
        # For each table: the version of each event that paid, and that payment's place in `_past`.
        self._payments = defaultdict[str, list[tuple[int, int]]](list)
        for past in states_since(player, since):
            if isinstance(event := past.event, Payment):
                self._payments[event.table].append((event.event, len(self._past)))
                awaited.discard((event.table, event.event))
            self._past.append(past)
            if not awaited:
                return True
        return False

    def before(self, move: Step) -> Funds:
        if move.table.seating:
            return self._in_room(move)
        # A move comes between two payments at its own table, since a bet precedes it and a payout
        # follows. Only the time can place it among other events, such as a bet at another table.
        payments, now = self._payments[move.table.id], _clock_at(move)
        following = bisect_left(payments, (move.table.version, 0))
        latest, end = payments[following - 1][1], payments[following][1]
        while latest + 1 < end and self._past[latest + 1].now <= now:
            latest += 1
        return money.funds(self._past[latest].state, now)

    def _in_room(self, move: Step) -> Funds:
        table, now = self._room_tables[move.table.id, move.table.version - 1], _clock_at(move)
        states = [past.state for past in self._protected if past.now <= now]
        return money.funds_at(table, states[-1] if states else WalletState(self._player), now)


def _clock_at(step: Step) -> int:
    return step.at - step.event.ahead


# The report and practice look no further back, so their cost does not grow with a player's history.
RECENT_ROUNDS = 500

_decode_choices = msgspec.json.Decoder(list[Choice]).decode


def recent_rounds(player: int) -> list[tuple[models.Round, models.Seat]]:
    """The player's latest settled rounds, oldest first.

    Rooms' rounds are left out, because their chips cannot be added to the house's.
    """
    latest = history.seats_of(player)[:RECENT_ROUNDS]
    seats = [seat for seat in latest if not (seat.voided or seat.book)]
    rounds = models.Round.objects.in_bulk([seat.round_id for seat in seats])
    return [(rounds[seat.round_id], seat) for seat in reversed(seats)]


def odds_of(ended: Sequence[models.Round]) -> dict[GameVersion, Odds]:
    """The odds of the rules that each round was played by. Any not stored yet take seconds."""
    known, rounds = rules_by_version(), {(each.game, each.game_version): each for each in ended}
    return {
        version: stored_odds.get_or_calculate(known.get(version) or _rules_at_opening(round))
        for version, round in rounds.items()
    }


def _rules_at_opening(round: models.Round) -> Rules:
    """A round repeats its rules, so it can be graded even if its game's event is damaged."""
    [opening] = store.read(table_stream(round.table), round.first_version, round.first_version)
    return msgspec.json.decode(opening.payload, type=RoundOpened).rules


def review(ended: models.Round, player: int) -> list[Grade]:
    if not (choices := choices_made([ended], player)[ended.id]):
        return []
    [odds] = odds_of([ended]).values()
    return graded(odds, choices, counting=counts_cards(player))


def counts_cards(player: int) -> bool:
    return Player.objects.filter(pk=player, counts_cards=True).exists()


def graded(odds: Odds, choices: Sequence[Choice], *, counting: bool = False) -> list[Grade]:
    """Grades each choice. With `counting`, a correct index play is as good as the chart's move."""
    grades = []
    for choice in choices:
        advice = advise(odds, choice)
        may_depart = counting and choice.move != advice.move
        is_index_play = may_depart and choice.move == departure(odds, advice, choice.true_count)
        grades.append(Grade(choice, advice, is_index_play))
    return grades


def hi_lo_at(table: Table) -> tuple[int, int] | tuple[None, None]:
    """The running count and the true count. A game that is shuffled every round has neither."""
    if not table.game.rules.penetration:
        return None, None
    running, cards_left = count_at(table)
    return running, true_count(running, cards_left)


def _with_counts_withheld(ended: Sequence[models.Round]) -> list[models.Round]:
    """The rounds of a season's tournaments that are still being played.

    Their counts are withheld, because they would help with the next round.
    """
    books = {each.book for each in ended if each.book}
    rooms = models.Room.objects.filter(id__in=books, season__isnull=False, status="playing")
    running = set(rooms.values_list("id", flat=True))
    return [each for each in ended if each.book in running]


def choices_made(ended: Sequence[models.Round], player: int) -> dict[str, list[Choice]]:
    """The player's choices in each round, by the round's id."""
    rows = models.StoredChoices.objects.filter(player_id=player, round__in=[r.id for r in ended])
    found = {id: _decode_choices(choices) for id, choices in rows.values_list("round", "choices")}
    if unread := [each for each in ended if each.id not in found]:
        missing = stored_rounds.steps_of_each(unread)
        funds = PastFunds(player, list(missing.values()))
        fresh = {id: list(_counted(steps, player, funds)) for id, steps in missing.items()}
        new_rows = [
            models.StoredChoices(
                round=id, player_id=player, choices=msgspec.json.encode(choices).decode()
            )
            for id, choices in fresh.items()
        ]
        models.StoredChoices.objects.bulk_create(new_rows, ignore_conflicts=True)
        found |= fresh
    # Grades are made from these choices. Without its count no move is marked as an index play,
    # which would hint at the count.
    for each in _with_counts_withheld(ended):
        found[each.id] = [
            msgspec.structs.replace(choice, running_count=None, true_count=None)
            for choice in found[each.id]
        ]
    return found


def _counted(steps: Sequence[Step], player: int, funds: PastFunds) -> Iterator[Choice]:
    for choice in choices_in(steps, player, funds.before):
        running, true = hi_lo_at(steps[choice.step - 1].table)
        yield msgspec.structs.replace(choice, running_count=running, true_count=true)


class Remark(NamedTuple):
    step: int
    move: Play  # The counter's move, among those that were open to the player.
    cents: dict[Play, int]  # The expected net of each of those moves.


def remarks_on(ended: models.Round, player: int) -> list[Remark]:
    if _with_counts_withheld([ended]):
        return []
    counts = {c.version - ended.first_version: c.values for c in _counts(ended, player)}
    remarks = []
    for choice in choices_made([ended], player)[ended.id]:
        values = counts[choice.step]
        cents = {play: round(choice.bet * values[play]) for play in choice.legal}
        remarks.append(Remark(choice.step, max(choice.legal, key=values.__getitem__), cents))
    return remarks


def _counts(ended: models.Round, player: int) -> list[Count]:
    # Rows from release 0.1.0 also hold its grades, which decoding leaves out.
    if row := models.Review.objects.filter(player_id=player, round=ended.id).first():
        return msgspec.json.decode(row.choices, type=list[Count])
    steps = stored_rounds.steps_of(ended.table, stored_rounds.entries_of(ended))
    counts = calculator_process.counts(steps, player)
    text = msgspec.json.encode(counts).decode()
    row = models.Review(round=ended.id, player_id=player, choices=text)
    models.Review.objects.bulk_create([row], ignore_conflicts=True)
    return counts
