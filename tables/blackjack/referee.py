"""Plays given cards and moves through the real game, to say how the round comes out."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ledger.refusals import RefereeCode, Refusal, RefusedError, bad_input
from tables.blackjack import events as e
from tables.blackjack.cards import POSITION, Card, full_shoe
from tables.blackjack.commands import Answer, Command, Move
from tables.blackjack.decide import decide
from tables.blackjack.fair import Pledge
from tables.blackjack.record import result
from tables.blackjack.rules import SHARED_SPOTS, Game, Rules
from tables.blackjack.state import Table


class Case(Struct):
    bets: list[int]
    cards: list[Card]
    moves: list[str] = []
    rules: Rules = Rules()


class ListedDealer:
    """Deals from a list, for the referee only. Real tables deal from the dealing key."""

    def __init__(self, cards: Sequence[Card]) -> None:
        self._cards = cards

    def card(self, table: Table, index: int) -> Card:
        if index >= len(self._cards):
            raise _refused("missing_card", f"The round needs more than {len(self._cards)} cards.")
        return self._cards[index]

    def seed(self, table: Table) -> str:
        return ""

    def pledge(self, table: str, number: int) -> Pledge:
        return Pledge("", "", "")


def answer(line: bytes | str) -> dict[str, Any]:
    """The result of one JSON case, or its error."""
    try:
        return referee(_parse(line))
    except RefusedError as error:
        return {"error": {"code": error.refusal.code, "message": error.refusal.message}}


def referee(case: Case, engine: int | None = None) -> dict[str, Any]:
    """Plays by the newest engine, unless given the one that dealt a recorded round."""
    if unknown := [card for card in case.cards if card not in POSITION]:
        raise bad_input(f"{unknown[0]!r} is not a card; write rank then suit, as in AS or TD")
    try:
        moves = msgspec.convert(case.moves, list[Literal[Answer, Move]])
    except msgspec.ValidationError as error:
        raise bad_input(f"`moves`: {error}") from error
    if not 1 <= len(case.bets) <= SHARED_SPOTS:
        raise _refused("bad_bet", f"A round has from 1 to {SHARED_SPOTS} bets.")
    dealer = ListedDealer(case.cards)
    game = Game("referee", 1, case.rules)
    shoe, engine = full_shoe(game.rules.decks), engine or e.ENGINE
    table = Table("referee", game=game, round=1, shoe=shoe, stage="betting", engine=engine)

    def send(command: Command) -> Table:
        """The table after the command, stopping at the end of the round."""
        events, states = decide(table, command, 0, dealer)
        pairs = zip(events, states, strict=True)
        return next((s for event, s in pairs if isinstance(event, e.RoundSettled)), states[-1])

    # Each spot has its own player, so that the rules on spots per player do not apply.
    for spot, bet in enumerate(case.bets, 1):
        table = send(Command("bet", spot, version=table.version, bets={spot: bet}))
    for spot in range(1, len(case.bets) + 1):
        table = send(Command("deal", spot, version=table.version))
    dealer.card(table, table.cards_drawn - 1)  # Refuses a list that lacks the hole card.
    for move in moves:
        table = send(Command(move, _whose_decision(table), version=table.version))
    if table.stage != "ended":
        raise _refused("missing_move", f"Spot {_whose_decision(table)} has a decision left.")
    return {**result(table), "cards_used": table.cards_drawn}


def _parse(line: bytes | str) -> Case:
    try:
        case = msgspec.json.decode(line, type=Case)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise bad_input(error) from error
    case.cards = [card.strip().upper() for card in case.cards]
    case.moves = [move.strip().lower() for move in case.moves]
    return case


def _whose_decision(table: Table) -> int:
    if turn := table.turn:
        return turn[0].player
    return next((spot.player for spot in table.spots if spot.insurance is None), 1)


def _refused(code: RefereeCode, sentence: str) -> RefusedError:
    return RefusedError(Refusal(code, sentence))
