"""Turns a command into events, or refuses it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from tables.blackjack import events as e
from tables.blackjack import legality, refusals
from tables.blackjack.commands import ANSWERS, MOVES, Command
from tables.blackjack.croupier import Croupier
from tables.blackjack.fair import Dealer
from tables.blackjack.legality import UNLIMITED, Funds
from tables.blackjack.refusals import Refusal, RefusedError
from tables.blackjack.rules import PRIVATE_SPOTS, SHARED_SPOTS, Game
from tables.blackjack.state import Table


class Decision(NamedTuple):
    """A command's events, and the table after each, so that callers need not fold them again."""

    events: list[e.Event]
    states: list[Table]


def decide(
    table: Table,
    command: Command,
    now: int,
    dealer: Dealer,
    funds: Funds = UNLIMITED,
    last_restore: int = 0,
) -> Decision:
    """Raises RefusedError for a refusal. A clock command with nothing to do gives no events."""
    croupier = Croupier(table, now, dealer, last_restore)
    if order := _ORDERS.get(command.type):
        order(croupier, command)
    else:
        _play(croupier, command, funds)
    if croupier.events:
        croupier.events[0].command = command
    return Decision(croupier.events, croupier.states)


def _refuse(objection: Refusal | int | None) -> None:
    if isinstance(objection, Refusal):
        raise RefusedError(objection)


def _play(croupier: Croupier, command: Command, funds: Funds) -> None:
    table, player, play = croupier.table, command.actor, command.type
    if player is None or command.version is None:
        raise refusals.bad_input("a play names its player and the version that they saw")
    if legality.is_stale(table, player, play, command.version):
        raise RefusedError(refusals.STALE)
    if command.bets:
        _refuse(legality.betting_objection(table))
        _refuse(legality.bets_objection(table, player, command.bets, funds))
        _bet(croupier, player, command.bets, command.client_seed)
        return
    price = legality.price_or_objection(table, player, play, funds)
    if isinstance(price, Refusal):
        raise RefusedError(price)
    if play in MOVES:
        _move(croupier, play, price)
    elif play in ANSWERS:
        _answer(croupier, player, price)
    elif play == "rebet":
        _bet(croupier, player, legality.last_bets(table, player), command.client_seed)
    elif play == "bet":
        croupier.emit(e.BetsReturned(player, table.staked_by(player), "cleared"))
        _deal_if_ready(croupier)
        _adopt_rules_if_idle(croupier)
    elif table.owner is None:
        croupier.emit(e.PlayerReadied(player))
        _deal_if_ready(croupier)
    else:
        croupier.deal()


def _bet(croupier: Croupier, player: int, bets: dict[int, int], client_seed: str) -> None:
    if staked := croupier.table.staked_by(player):
        croupier.emit(e.BetsReturned(player, staked, "replaced"))
    for spot in sorted(bets):
        croupier.emit(e.BetPlaced(player, spot, bets[spot], client_seed))


def _deal_if_ready(croupier: Croupier) -> None:
    table = croupier.table
    ready = {spot.player for spot in table.spots if spot.ready}
    if ready and ready.issuperset(table.holders.values()):
        croupier.deal()


def _answer(croupier: Croupier, player: int, price: int) -> None:
    if spot := croupier.table.unanswered(player):
        if price:
            croupier.emit(e.InsuranceTaken(player, spot.number, price))
        else:
            croupier.emit(e.InsurancePassed(player, spot.number))
        croupier.peek_if_answered()


def _move(croupier: Croupier, move: str, price: int) -> None:
    if turn := croupier.table.turn:
        player, number, index = turn[0].player, turn[0].number, turn[1]
        if move == "stand":
            croupier.emit(e.HandStood(player, number, index))
        elif move == "surrender":
            croupier.emit(e.HandSurrendered(player, number, index))
        elif move == "hit":
            croupier.emit(e.HandHit(player, number, index))
            croupier.deal_to(number, index)
        elif move == "double":
            croupier.emit(e.HandDoubled(player, number, price, index))
            croupier.deal_to(number, index)
        else:
            croupier.emit(e.HandSplit(player, number, price, index))
            croupier.deal_to(number, index)
            croupier.deal_to(number, index + 1)
        croupier.finish_if_played()


def _time_out(croupier: Croupier, command: Command) -> None:
    table = croupier.table
    if table.deadline is None or croupier.now < table.deadline:
        return
    if turn := table.turn:
        _stand_remaining_hands(croupier, turn[0].player)
    elif table.stage == "insurance":
        for spot in table.spots:
            if spot.insurance is None and table.insurance_deadline(spot) <= croupier.now:
                croupier.emit(e.InsurancePassed(spot.player, spot.number, automatic=True))
        croupier.peek_if_answered()
    elif table.stage == "ended":
        croupier.open_round(automatic=True)
    elif not table.spots:
        croupier.emit(e.SpotsReleased(automatic=True))
    elif table.owner is None:
        croupier.deal(automatic=True)
    else:
        _return_bets(croupier, "time_out")
        _adopt_rules_if_idle(croupier)


def _stand_remaining_hands(croupier: Croupier, player: int) -> None:
    for spot in croupier.table.spots:
        for index, hand in enumerate(spot.hands):
            if spot.player == player and not hand.done:
                croupier.emit(e.HandStood(player, spot.number, index, automatic=True))
    croupier.finish_if_played()


def _return_bets(croupier: Croupier, why: Literal["time_out", "pause"]) -> None:
    table = croupier.table
    for player in dict.fromkeys(spot.player for spot in table.spots):
        croupier.emit(e.BetsReturned(player, table.staked_by(player), why, automatic=True))


def _restart_clock(croupier: Croupier, command: Command) -> None:
    if croupier.table.deadline is not None:
        croupier.emit(e.ClockRestarted())


def _fitting_game(command: Command, owner: int | None) -> Game:
    if command.game is None:
        raise refusals.bad_input("the command names no game")
    command.game.rules.require_room_for(SHARED_SPOTS if owner is None else PRIVATE_SPOTS)
    return command.game


def _open(croupier: Croupier, command: Command) -> None:
    if croupier.table.version:
        raise RefusedError(refusals.ALREADY_OPEN)
    croupier.emit(e.TableOpened(_fitting_game(command, command.owner), command.owner))
    croupier.open_round()


def _change_game(croupier: Croupier, command: Command) -> None:
    croupier.emit(e.GameChanged(_fitting_game(command, croupier.table.owner)))
    _adopt_rules_if_idle(croupier)


def _adopt_rules_if_idle(croupier: Croupier) -> None:
    table = croupier.table
    if table.next_game and table.phase == "betting" and not table.spots:
        croupier.open_round()


def _pause(croupier: Croupier, command: Command) -> None:
    if command.scope in croupier.table.paused_by:
        raise RefusedError(refusals.ALREADY_PAUSED)
    croupier.emit(e.TablePaused(command.scope))
    if croupier.table.stage == "betting":
        _return_bets(croupier, "pause")


def _resume(croupier: Croupier, command: Command) -> None:
    if command.scope not in croupier.table.paused_by:
        raise RefusedError(refusals.NOT_PAUSED)
    croupier.emit(e.TableResumed(command.scope))
    if croupier.table.phase == "shuffling":
        croupier.open_round()
    else:
        _adopt_rules_if_idle(croupier)


def _void(croupier: Croupier, command: Command) -> None:
    table = croupier.table
    # The order names its round, so that a slow click cannot void the next one.
    if table.stage == "ended" or command.round != table.round:
        raise RefusedError(refusals.ALREADY_ENDED)
    if table.staked_by(command.actor):
        raise refusals.bad_input("no one may void a round that they play in")
    croupier.void()


_ORDERS: dict[str, Callable[[Croupier, Command], None]] = {
    "open": _open,
    "time_out": _time_out,
    "restart_clock": _restart_clock,
    "change_game": _change_game,
    "pause": _pause,
    "resume": _resume,
    "void": _void,
}
