"""One round, ended or still open: what happened, the money that it moved, and its proof."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from casino.accounts.records.statement import StatementLine
from casino.console.queries.late import LateArrival, late_commands
from casino.console.queries.search import names_of
from casino.console.queries.wallets import PlayerMovement, named_movements
from casino.proof.round_check import RoundCheck, check_round, movements_of
from ledger import store
from ledger.chain import Entry
from ledger.models import NotableEvent
from ledger.wallets.events import ChipsIssued, ChipsTransferred
from ledger.wallets.stream import wallet_stream
from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.record import Step
from tables.blackjack.state import Table, round_id
from tables.reading.stored_rounds import steps_of
from tables.streams.money import Paying
from tables.streams.table import table_stream
from tables.wording.events import is_automatic, sentence
from tables.wording.names import player_name
from tables.writing.operating import NAME


@dataclass
class RoundLocation:
    table: str
    number: int
    first_version: int
    last_version: int
    ended: models.Round | None
    latest: int  # The number of the table's newest round.

    @property
    def id(self) -> str:
        return round_id(self.table, self.number)

    @property
    def previous(self) -> str:
        return round_id(self.table, self.number - 1)

    @property
    def next(self) -> str | None:
        return round_id(self.table, self.number + 1) if self.number < self.latest else None


def locate(round: str) -> RoundLocation | None:
    if not (named := re.fullmatch(f"({NAME})-[0-9]+", round)):
        return None
    # Read the table first, so that a round that ends between the two queries is found by the
    # second.
    row = models.Table.objects.filter(id=named[1]).first()
    table = row.current if row else Table(named[1])
    if ended := models.Round.objects.filter(id=round).first():
        versions = ended.first_version, ended.last_version
        return RoundLocation(table.id, ended.number, *versions, ended, table.round)
    if table.stage != "ended" and round_id(table.id, table.round) == round:
        versions = table.opened_version, table.version
        return RoundLocation(table.id, table.round, *versions, None, table.round)
    return None


class NarratedEvent(NamedTuple):
    entry: Entry
    sentence: str = ""
    automatic: bool = False
    operator_command: Command | None = None  # Set if an operator's command caused the event.
    ahead: int = 0

    @property
    def clock_time(self) -> int:
        """The clock's time at the event. The event's own date may be ahead of the clock."""
        return self.entry.at - self.ahead if self.ahead else self.entry.at


@dataclass
class RoundStory:
    """If the round's events are too damaged to fold, only `events` and `check` are set."""

    events: list[NarratedEvent]
    check: RoundCheck | None  # None while the round is open.
    table: Table | None = None
    seed: str | None = None
    movements: list[PlayerMovement] = field(default_factory=list)
    late: list[LateArrival] = field(default_factory=list)
    names: dict[int, str] = field(default_factory=dict)

    @property
    def seated(self) -> dict[int, str]:
        spots = self.table.spots if self.table else ()
        return {spot.player: player_name(spot.player, self.names) for spot in spots}


def tell(round: RoundLocation) -> RoundStory:
    entries = list(store.read(table_stream(round.table), round.first_version, round.last_version))
    check = check_round(round.ended) if round.ended else None
    try:
        steps = steps_of(round.table, entries)
        actors = [step.event.command.actor for step in steps if step.event.command]
        paid = {s.event.player: s.table.version for s in steps if isinstance(s.event, Paying)}
        names = names_of([*paid, *actors])
        events = [_narrated(entry, step, names) for entry, step in zip(entries, steps, strict=True)]
    except (LookupError, ValueError):
        return RoundStory(list(map(NarratedEvent, entries)), check)
    first, last = steps[0], steps[-1]
    payments = (
        check.movements
        if check
        else movements_of(last.table.book, round.table, round.number, paid, first.at, last.at)
    )
    movements = [
        PlayerMovement(player, StatementLine(at.version, at.at, event))
        for player, at, event in payments
    ]
    movements += _adjustments(round, set(paid))
    seed = getattr(last.event, "seed", None)
    return RoundStory(events, check, last.table, seed, movements, late_commands(steps), names)


def _narrated(entry: Entry, step: Step, names: dict[int, str]) -> NarratedEvent:
    event, command = step.event, step.event.command
    operator_command = command if command and command.reason else None
    return NarratedEvent(
        entry,
        sentence(event, step.table, names),
        is_automatic(event),
        operator_command,
        event.ahead,
    )


def _adjustments(round: RoundLocation, players: set[int]) -> list[PlayerMovement]:
    """The balance adjustments that a cashier linked to this round."""
    wallets = [wallet_stream(player) for player in players | {0}]
    made = NotableEvent.objects.filter(stream__in=wallets).exclude(amount=0)
    made = made.exclude(type__in=(ChipsIssued.type, ChipsTransferred.type))
    adjusted = store.read_each(made.values_list("stream", "version"))
    tied = [entry for entry in adjusted if f'"round":"{round.id}"' in str(entry.payload)]
    return sorted(named_movements(tied), key=lambda each: each.line.at)
