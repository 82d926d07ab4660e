"""Decides a table's stored commands again, and compares the events with the stored ones."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar, cast

import msgspec

from casino.proof.checks.books import HOUSE, ON_TABLES, ROOM_CHIPS, ROOM_HELD, Books, StatedPayment
from casino.proof.checks.findings import COMMAND_LINE, SITE, Check, field_text
from casino.proof.checks.fold import ENDINGS, Fold
from casino.proof.checks.room_ties import RoomTableNotes
from ledger.chain import Entry
from ledger.refusals import RefusedError
from ledger.wallets.state import changes
from tables.blackjack import events as e
from tables.blackjack import fair
from tables.blackjack.cards import CARDS, Card, Shoe
from tables.blackjack.commands import Command
from tables.blackjack.decide import Decision, decide
from tables.blackjack.record import cards_drawn
from tables.blackjack.seating import ROOM_ENGINE
from tables.blackjack.state import Table, round_id
from tables.rooms.events import Event as RoomEvent
from tables.streams import money
from tables.streams.table import TableStream

Stored = list[tuple[Entry, e.Event]]  # One command's events.
E = TypeVar("E", bound=e.Event | RoomEvent)

IN_PLAY = "The cards of rounds still in play, whose seeds are not yet public"
NO_SEED = "The cards of rounds voided without a seed, after the dealing key was lost"
UNKNOWN_ENGINE = (
    "This round was dealt by engine version {}, which this release does not know. "
    "Check it with a later release."
)

# These are far above what real play causes. They bound the memory that a forged stream can take.
MOST_EVENTS_OF_A_COMMAND = 1000
MOST_EVENTS_OF_A_DEAL = 50_000
_ABOUT_CARDS = (e.CardDealt, e.DealerDrew, e.DealerPeeked, e.RoundOpened, e.ShoeShuffled)
_BOUNDS = (e.RoundOpened.type, e.RoundSettled.type, e.RoundVoided.type)
# This stands in for a hole card that was never shown. All that is known of such a card is that it
# did not make a blackjack, and nothing else depends on it.
_HARMLESS_HOLE_CARD = "2S"


def opens(seed: str, commitment: str) -> bool:
    is_hex = re.fullmatch("[0-9a-f]{64}", seed)
    return bool(is_hex) and fair.commitment(bytes.fromhex(seed)) == commitment


def is_known(engine: int) -> bool:
    return 1 <= engine <= e.ENGINE


def is_a_shoe(shoe: Shoe, decks: int) -> bool:
    return len(shoe) == len(CARDS) and min(shoe) >= 0 and max(shoe) <= decks


def is_one_round(entries: Sequence[Entry]) -> bool:
    bounds = [entry for entry in entries if entry.type in _BOUNDS]
    opened = [entry.type == e.RoundOpened.type for entry in bounds] == [True, False]
    return opened and bounds == [entries[0], entries[-1]]


class _PublicDealer:
    """Knows only what the ledger has published: the seed, or else the cards that were shown."""

    def __init__(self, commands: Sequence[Stored], seed: str | None, *, from_seed: bool) -> None:
        self._commands, self._seed, self._from_seed = commands, seed, from_seed
        self._cards: fair.Draws | list[Card] | None = None

    def card(self, table: Table, index: int) -> Card:
        if self._cards is None:
            if self._seed and self._from_seed:
                self._cards = fair.draws_for(table, bytes.fromhex(self._seed))
            else:
                self._cards = [card or _HARMLESS_HOLE_CARD for card in _shown(self._commands)]
        return self._cards[index]

    def seed(self, table: Table) -> str | None:
        return self._seed

    def pledge(self, table: str, number: int) -> fair.Pledge:
        for _, event in reversed(self._commands[-1]):
            if type(event) is e.RoundOpened:
                return fair.Pledge(event.commitment, event.nonce, event.key)
        return fair.Pledge("", "", "")


class Redeal:
    def __init__(
        self, fold: Fold, books: Books, *, one_round: bool = False, from_seed: bool = True
    ) -> None:
        """With `one_round`, the round's opening is taken on trust.

        With `from_seed=False`, the cards that were shown are taken on trust.
        """
        self._fold, self._books = fold, books
        self._one_round, self._from_seed = one_round, from_seed
        self._stream = cast(TableStream, fold.stream)
        # After a fault the table's state cannot be trusted, until the next opening states it in
        # full.
        self._lost = one_round
        self._room_notes = RoomTableNotes(fold, books.ties)
        # A check that resumes from a bookmark starts in a later round.
        fold.round = fold.round or self._stream.state.round

    def read(self, entries: Iterable[Entry]) -> None:
        waiting: list[Stored] = []  # From the deal on, commands wait for the round's seed.
        dealt, event_count = False, 0
        for stored in by_command(self._fold.events(entries)):
            waiting.append(stored)
            ending, event_count = None, event_count + len(stored)
            for entry, event in stored:
                if type(event) is e.BetsClosed:
                    dealt = True
                elif type(event) in ENDINGS:
                    if dealt and type(event) is e.RoundVoided:
                        self._count_void(stored[0][1].command, entry.version)
                    dealt, ending = False, (entry.version, cast(e.RoundVoided, event).seed)
            if not dealt or event_count > MOST_EVENTS_OF_A_DEAL:
                self._replay(waiting, ending)
                waiting, event_count = [], 0
        # The commands that still wait must be decided again once their round's seed is public.
        self._fold.on_rest(self._fold, None)
        self._replay(waiting, None)
        table = self._stream.state
        self._room_notes.finish(table)
        in_play = table.stage != "ended"
        staked = sum(spot.staked for spot in table.spots) if in_play else 0
        if table.book:
            self._fold.chips[ROOM_HELD + table.book] = -staked
        else:
            self._fold.chips[ON_TABLES] = staked
        if in_play and table.cards_drawn:
            self._fold.findings.doubt(IN_PLAY, round_id(table.id, table.round))

    def _count_void(self, command: Command | None, version: int) -> None:
        if command is None or self._one_round or version <= self._fold.booked_version:
            return
        # A person must give a reason, and the site gives none for its own voids.
        no_account = SITE if command.reason is None else COMMAND_LINE
        self._fold.findings.voids[no_account if command.actor is None else str(command.actor)] += 1

    def _replay(self, commands: list[Stored], ending: tuple[int, str | None] | None) -> None:
        table, findings = self._stream.state, self._fold.findings
        version, seed = ending or (0, None)
        genuine = seed is not None and opens(seed, table.commitment)
        if ending and seed is None:
            findings.doubt(NO_SEED, round_id(table.id, table.round))
            self._books.keys_said_lost.setdefault(
                table.key, (self._fold.name, version, table.round)
            )
        elif ending and not genuine and not self._lost:
            message = "The seed is not the one that the table committed to before the bets."
            self._fold.fault("proof", message, version, table.round)
        if ending and not self._lost and version > self._fold.booked_version:
            # A forged round may turn a hole card that it never dealt, and a gap may leave no shoe.
            with suppress(ValueError, IndexError):
                findings.cards.count_round(table.shoe, _shown(commands))
        dealer = _PublicDealer(commands, seed, from_seed=genuine and self._from_seed)
        agreed = False
        for stored in commands:
            states = None if self._lost else self._decide(stored, dealer)
            self._lost, agreed = states is None, states is not None
            for position, (entry, event) in enumerate(stored):
                self._absorb(entry, event, states[position] if states else None)
            (first, cause), last = stored[0], stored[-1][0]
            self._room_notes.after(cause.command, first.version, last.version, self._stream.state)
        findings.rounds += genuine and agreed

    def _decide(self, stored: Stored, dealer: _PublicDealer) -> list[Table] | None:
        """The table after each event, if deciding the command again gives those very events."""
        (first, cause), table = stored[0], self._stream.state
        if (first.version, stored[-1][0].version) != (
            table.version + 1,
            table.version + len(stored),
        ):
            return None  # Events are missing, which the chain's check has already reported.
        if cause.command is None:
            problem = f"No command caused this {first.type} event."
        else:
            restore, now = self._last_restore(stored), first.at - cause.ahead
            # A table's next round may have a later engine than its last, but never an earlier one.
            last = stored[-1][1]
            engine = max(table.engine, last.engine if type(last) is e.RoundOpened else 0)
            try:
                decision = decide(
                    table, cause.command, now, dealer, last_restore=restore, next_engine=engine
                )
            except RefusedError as error:
                problem = f"The game refuses this `{cause.command.type}`: {error}"
            except Exception as error:
                # The engine trusts its state and its cards, which here may be forged.
                problem = f"This `{cause.command.type}` cannot be decided again ({error!r})."
            else:
                return decision.states if self._agrees(stored, decision) else None
        self._fold.fault("play", problem, first.version, table.round)
        return None

    def _last_restore(self, stored: Stored) -> int:
        """Returns the number of the latest restore when the command was decided.

        The events show a new restore only when the command opens a round, which records the number.
        """
        table, (entry, opening) = self._stream.state, stored[-1]
        if type(opening) is not e.RoundOpened or opening.last_restore <= table.last_restore:
            return table.last_restore
        number, name = opening.last_restore, self._fold.name
        self._books.restores_named.setdefault(number, (name, entry.version, opening.round))
        if any(type(event) is e.RoundSettled for _, event in stored):
            place = (name, stored[0][0].version, table.round)
            self._books.restores_played_through.setdefault(number, place)
        return number

    def _agrees(self, stored: Stored, decision: Decision) -> bool:
        at, (events, states) = stored[0][0].at, decision
        # Events are dated ahead of the clock only to keep the date of the one before them.
        ahead = stored[0][1].ahead if at == self._stream.at else 0
        for (entry, event), due, table in zip(stored, events, states, strict=False):
            due.ahead = ahead
            if event != due or entry.at != at:
                check: Check = "proof" if isinstance(due, _ABOUT_CARDS) else "play"
                if type(event) is not e.RoundOpened or is_known(event.engine):
                    self._fold.fault(check, difference(event, due), entry.version, table.round)
                return False
        count, last = len(stored), stored[-1]
        if count == len(events) or (count < len(events) and self._ends_the_record(last[1])):
            return True
        table = states[min(count, len(states)) - 1] if states else self._stream.state
        if count < len(events):
            message, version = f"A {events[count].type} event is missing here.", last[0].version + 1
        else:
            extra = stored[len(events)][0]
            message, version = f"No command caused this {extra.type} event.", extra.version
        self._fold.fault("play", message, version, table.round)
        return False

    def _ends_the_record(self, event: e.Event) -> bool:
        return self._one_round and type(event) in ENDINGS

    def _absorb(self, entry: Entry, event: e.Event, state: Table | None) -> None:
        if not self._fold.absorb(entry, event, state):
            return
        if isinstance(event, money.Paying) and entry.version > self._fold.booked_version:
            self._book(event, self._stream.state)
        elif type(event) is e.RoundOpened:
            self._open(entry.version, event)

    def _book(self, event: money.Paying, table: Table) -> None:
        # The day that a payment counts on depends on the site's time zone, so it is left out.
        payment, book = money.payment(event, table, day=""), table.book
        self._books.table_pays(StatedPayment.of(book, event.player, payment))
        self._fold.chips[ROOM_CHIPS + book if book else HOUSE] -= sum(changes(payment))

    def _open(self, version: int, event: e.RoundOpened) -> None:
        place = (self._fold.name, version, event.round)
        min_bet = event.seating.min_bet if event.seating else 0
        self._books.games_played.setdefault((self._stream.state.game, min_bet), place)
        self._books.keys_used.setdefault(event.key, place)
        self._lost = True
        if not is_known(event.engine):
            self._fold.fault("format", UNKNOWN_ENGINE.format(event.engine), version, event.round)
        elif event.seating and not 1 <= event.seating.engine <= ROOM_ENGINE:
            message = UNKNOWN_ENGINE.format(f"{event.seating.engine} for rooms")
            self._fold.fault("format", message, version, event.round)
        elif not is_a_shoe(event.shoe, event.rules.decks):
            message = f"This is not a shoe of {event.rules.decks} decks."
            self._fold.fault("proof", message, version, event.round)
        else:
            self._lost = False


def _shown(commands: Sequence[Stored]) -> list[Card | None]:
    return cards_drawn([event for stored in commands for _, event in stored])


def by_command(events: Iterable[tuple[Entry, E]]) -> Iterator[list[tuple[Entry, E]]]:
    stored: list[tuple[Entry, E]] = []
    for pair in events:
        if stored and (pair[1].command is not None or len(stored) == MOST_EVENTS_OF_A_COMMAND):
            yield stored
            stored = []
        stored.append(pair)
        if type(pair[1]) is e.RoundOpened:  # An opening is always the last event of its command.
            yield stored
            stored = []
    if stored:
        yield stored


def difference(stored: E, due: E) -> str:
    if type(stored) is not type(due):
        return f"This is a {stored.type} event, but playing again gives {due.type}."
    theirs, ours = msgspec.structs.asdict(stored), msgspec.structs.asdict(due)
    names = [name for name in ours if theirs[name] != ours[name]]
    if not names:
        return f"The time of this {due.type} event is not as the site wrote it."
    if "shoe" in names:
        return "This shoe does not follow from the round before."

    def shown(values: dict[str, Any]) -> str:
        return ", ".join(f"{name} {field_text(name, values[name])}" for name in names)

    return f"This {due.type} event has {shown(theirs)}, but playing again gives {shown(ours)}."
