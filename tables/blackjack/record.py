"""The record of an ended round, which history, the API and the proofs all use."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Literal, NamedTuple, NotRequired, TypedDict, get_args

from msgspec import Meta

from tables.blackjack import events as e
from tables.blackjack.cards import Card, Shoe
from tables.blackjack.evolve import evolve
from tables.blackjack.hands import Outcome
from tables.blackjack.rules import Rules
from tables.blackjack.state import Table, round_id

MOVE_OF: dict[type[e.Event], str] = {
    e.InsuranceTaken: "insure",
    e.InsurancePassed: "pass",
    e.HandHit: "hit",
    e.HandStood: "stand",
    e.HandDoubled: "double",
    e.HandSplit: "split",
    e.HandSurrendered: "surrender",
}


# This accepts any text, so that `verify` can read a wrong outcome and name the right one.
_Outcome = Annotated[str, Meta(extra_json_schema={"enum": sorted(get_args(Outcome))})]


class EndedHand(TypedDict):
    cards: list[Card]
    stake: int
    outcome: _Outcome | None


class EndedSpot(TypedDict):
    bet: int
    insurance: int
    net: int
    hands: list[EndedHand]


class Result(TypedDict):
    dealer: list[Card]
    spots: list[EndedSpot]


class Proof(TypedDict):
    commitment: str
    server_seed: str | None
    client_seeds: list[str]
    shoe: Shoe


class Evidence(Result):
    """The part of a record that a check of its cards and payouts cannot do without."""

    table: str
    number: int
    status: Literal["settled", "voided"]
    rules: Rules
    engine: NotRequired[int]
    bets: list[int]
    cards: list[Card | None]
    moves: list[str]
    proof: Proof


class Seat(TypedDict):
    spot: int
    player: int


class Record(Evidence):
    id: str
    game: str
    room: NotRequired[str]
    seats: list[Seat]


class Step(NamedTuple):
    """An event, its time, and the table after it; `table.version` is the event's version."""

    event: e.Event
    at: int
    table: Table


def fold(table: str, first_version: int, events: Iterable[tuple[e.Event, int]]) -> Iterator[Step]:
    """Steps through (event, time) pairs that start at a table's or a round's opening."""
    state = Table(table, first_version - 1)
    for event, at in events:
        state = evolve(state, event, at)
        yield Step(event, at, state)


def result(table: Table) -> Result:
    return {
        "dealer": list(table.dealer.cards),
        "spots": [
            {
                "bet": spot.bet,
                "insurance": spot.insurance or 0,
                "net": 0 if table.voided else spot.net,
                "hands": [
                    {"cards": list(hand.cards), "stake": hand.stake, "outcome": hand.outcome}
                    for hand in spot.hands
                ],
            }
            for spot in table.spots
        ],
    }


def cards_drawn(events: Iterable[e.Event]) -> list[Card | None]:
    """The cards in the order drawn, with None for a hole card that was never turned."""
    cards: list[Card | None] = []
    for event in events:
        if isinstance(event, e.HoleTurned):
            cards[cards.index(None)] = event.card
        elif isinstance(event, e.CardDealt | e.DealerDrew):
            cards.append(event.card)
        elif isinstance(event, e.HoleDealt):
            cards.append(None)
    return cards


def moves_made(events: Iterable[e.Event]) -> list[str]:
    """The moves as the referee takes them: insurance answers, then hands, each in spot order.

    Events may come in another order. Players answer insurance at the same time, and a player who
    runs out of time stands on all of their spots at once.
    """
    moves = [
        (not isinstance(event, e.InsuranceTaken | e.InsurancePassed), event.spot, MOVE_OF[kind])
        for event in events
        if (kind := type(event)) in MOVE_OF
        and isinstance(event, e.Staked | e.Decided | e.InsurancePassed)
    ]
    return [move for _, _, move in sorted(moves, key=lambda each: each[:2])]


def round_record(steps: Sequence[Step]) -> Record:
    """`steps` run from the round's opening to its end. The caller adds the key `events`."""
    ending, table = steps[-1].event, steps[-1].table
    if not isinstance(ending, e.RoundSettled | e.RoundVoided):
        raise ValueError("a round has no record until it ends")
    events, ended = [step.event for step in steps], result(table)
    record: Record = {
        "id": round_id(table.id, table.round),
        "table": table.id,
        "number": table.round,
        "game": table.game.name,
        "status": "voided" if table.voided else "settled",
        "rules": table.game.rules,
        "seats": [{"spot": spot.number, "player": spot.player} for spot in table.spots],
        "bets": [spot.bet for spot in table.spots],
        "cards": cards_drawn(events),
        "moves": moves_made(events),
        "dealer": ended["dealer"],
        "spots": ended["spots"],
        "proof": {
            "commitment": table.commitment,
            "server_seed": ending.seed,
            "client_seeds": [spot.client_seed for spot in table.spots],
            "shoe": table.shoe,
        },
    }
    if table.book:
        record["room"] = table.book
    if table.engine > 1:
        record["engine"] = table.engine
    return record
