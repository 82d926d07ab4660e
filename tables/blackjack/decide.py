"""Turns a command into events, or refuses it."""

from typing import Literal, NamedTuple, assert_never

from msgspec.structs import replace

from ledger.refusals import Refusal, RefusedError, bad_input
from tables.blackjack import events as e
from tables.blackjack import legality, refusals, room_orders
from tables.blackjack.commands import CLOSURES, Command, Move, Play
from tables.blackjack.croupier import Croupier
from tables.blackjack.fair import Dealer
from tables.blackjack.legality import UNLIMITED, Funds
from tables.blackjack.rules import PRIVATE_SPOTS, SHARED_SPOTS, Game
from tables.blackjack.state import Table


class Decision(NamedTuple):
    """A command's events, and the table's state after each of them."""

    events: list[e.Event]
    states: list[Table]


def decide(
    table: Table,
    command: Command,
    now: int,
    dealer: Dealer,
    funds: Funds = UNLIMITED,
    last_restore: int = 0,
    next_engine: int | None = None,
) -> Decision:
    """Raises RefusedError if the command is refused. A time-out that is not due has no events.

    The open round goes by `table.engine`. A round that the command opens gets the newest engine,
    unless an audit passes the one that it really got as `next_engine`.
    """
    if table.engine > e.ENGINE:
        raise RuntimeError(f"a later release opened this round, with engine {table.engine}")
    croupier = Croupier(table, now, dealer, last_restore, next_engine)
    match command.type:
        case "open":
            _open(croupier, command)
        case "time_out":
            _time_out(croupier)
        case "restart_clock":
            _restart_clock(croupier)
        case "change_game":
            _change_game(croupier, command)
        case "pause":
            _pause(croupier, command)
        case "resume":
            _resume(croupier, command)
        case "void":
            _void(croupier, command)
        case "seat":
            room_orders.seat(croupier, command)
        case "unseat":
            room_orders.unseat(croupier, command)
            _after_bets_change(croupier)
        case "restack":
            room_orders.restack(croupier, command)
            _after_bets_change(croupier)
        case "go_on":
            room_orders.go_on(croupier, command)
        case play:  # mypy rejects this call if an order is missing above.
            _play(croupier, command, play, funds)
    if croupier.events:
        croupier.events[0].command = command
    return Decision(croupier.events, croupier.states)


def _refuse(objection: Refusal | int | None) -> None:
    if isinstance(objection, Refusal):
        raise RefusedError(objection)


def _play(croupier: Croupier, command: Command, play: Play, funds: Funds) -> None:
    table, player = croupier.table, command.actor
    if player is None or command.version is None:
        raise bad_input("a play names its player and the version that they saw")
    if legality.is_stale(table, player, play, command.version):
        raise RefusedError(refusals.STALE)
    if table.seating:
        # Funds come from the table's own record of the stack, so an audit needs no wallet.
        funds = Funds(table.free_chips(player), excluded=funds.excluded)
    if command.bets:
        _refuse(legality.betting_objection(table))
        _refuse(legality.bets_objection(table, player, command.bets, funds))
        _bet(croupier, player, command.bets, command.client_seed)
        return
    price = legality.price_or_objection(table, player, play, funds)
    if isinstance(price, Refusal):
        raise RefusedError(price)
    match play:
        case "hit" | "stand" | "double" | "split" | "surrender":
            _move(croupier, play, price)
        case "insure" | "pass":
            _answer(croupier, player, price)
        case "rebet":
            _bet(croupier, player, legality.last_bets(table, player), command.client_seed)
        case "bet":
            croupier.emit(e.BetsReturned(player, table.staked_by(player), "cleared"))
            _after_bets_change(croupier)
        case "deal" if table.owner is None:
            croupier.emit(e.PlayerReadied(player))
            _deal_if_ready(croupier)
        case "deal":
            croupier.deal()
        case _:
            assert_never(play)


def _bet(croupier: Croupier, player: int, bets: dict[int, int], client_seed: str) -> None:
    if staked := croupier.table.staked_by(player):
        croupier.emit(e.BetsReturned(player, staked, "replaced"))
    for spot in sorted(bets):
        croupier.emit(e.BetPlaced(player, spot, bets[spot], client_seed))


def _deal_if_ready(croupier: Croupier) -> None:
    table = croupier.table
    ready = {spot.player for spot in table.spots if spot.ready}
    awaited = [m.player for m in table.members_in] if table.seating else table.holders.values()
    if ready and ready.issuperset(awaited):
        croupier.deal()


def _after_bets_change(croupier: Croupier) -> None:
    """Once a bet or a member has gone, the table may have no one left to wait for."""
    if croupier.table.stage == "betting":
        _deal_if_ready(croupier)
        _adopt_rules_if_idle(croupier)


def _answer(croupier: Croupier, player: int, price: int) -> None:
    if spot := croupier.table.unanswered(player):
        if price:
            croupier.emit(e.InsuranceTaken(player, spot.number, price))
        else:
            croupier.emit(e.InsurancePassed(player, spot.number))
        croupier.start_play_if_answered()


def _move(croupier: Croupier, move: Move, price: int) -> None:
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
        elif move == "split":
            croupier.emit(e.HandSplit(player, number, price, index))
            croupier.deal_to(number, index)
            croupier.deal_to(number, index + 1)
        else:
            assert_never(move)
        croupier.finish_if_played()


def _time_out(croupier: Croupier) -> None:
    table = croupier.table
    if table.deadline is None or croupier.now < table.deadline:
        return
    if turn := table.turn:
        _stand_remaining_hands(croupier, turn[0].player)
    elif table.stage == "insurance":
        for spot in table.spots:
            if spot.insurance is None and table.insurance_deadline(spot) <= croupier.now:
                croupier.emit(e.InsurancePassed(spot.player, spot.number, automatic=True))
        croupier.start_play_if_answered()
    elif table.stage == "ended":
        croupier.open_round(automatic=True)
    elif table.in_tournament:
        _stake_absent_members(croupier)
        croupier.deal(automatic=True)
    elif not table.spots:
        croupier.emit(e.SpotsReleased(automatic=True))
    elif table.owner is None:
        croupier.deal(automatic=True)
    else:
        _return_bets(croupier, "time_out")
        _adopt_rules_if_idle(croupier)


def _stake_absent_members(croupier: Croupier) -> None:
    table = croupier.table
    minimum = table.game.rules.min_bet
    for member in table.members_in:
        if not table.staked_by(member.player):
            croupier.emit(e.BetPlaced(member.player, member.spot, minimum, "", automatic=True))


def _stand_remaining_hands(croupier: Croupier, player: int) -> None:
    for spot in croupier.table.spots:
        for index, hand in enumerate(spot.hands):
            if spot.player == player and not hand.done:
                croupier.emit(e.HandStood(player, spot.number, index, automatic=True))
    croupier.finish_if_played()


def _return_bets(croupier: Croupier, why: Literal["time_out", "pause", "closed"]) -> None:
    table = croupier.table
    for player in dict.fromkeys(spot.player for spot in table.spots):
        croupier.emit(e.BetsReturned(player, table.staked_by(player), why, automatic=True))


def _restart_clock(croupier: Croupier) -> None:
    if croupier.table.deadline is not None:
        croupier.emit(e.ClockRestarted())


def _fitting_game(command: Command, owner: int | None) -> Game:
    if command.game is None:
        raise bad_input("the command names no game")
    command.game.rules.require_room_for(SHARED_SPOTS if owner is None else PRIVATE_SPOTS)
    return command.game


def _open(croupier: Croupier, command: Command) -> None:
    if croupier.table.version:
        raise RefusedError(refusals.ALREADY_OPEN)
    game, seating = _fitting_game(command, command.owner), command.seating
    if seating is None:
        croupier.emit(e.TableOpened(game, command.owner))
    else:
        croupier.emit(e.TableOpened(game, seating=replace(seating, members=(), waiting=False)))
        room_orders.seat_first_members(croupier, seating)
    croupier.open_round()


def _change_game(croupier: Croupier, command: Command) -> None:
    if croupier.table.in_tournament:
        raise bad_input("a tournament keeps its rules to the end")
    croupier.emit(e.GameChanged(_fitting_game(command, croupier.table.owner)))
    _adopt_rules_if_idle(croupier)


def _adopt_rules_if_idle(croupier: Croupier) -> None:
    table = croupier.table
    if table.next_game and table.phase == "betting" and not table.spots:
        croupier.open_round()


def _pause(croupier: Croupier, command: Command) -> None:
    closing = command.scope in CLOSURES
    if command.scope in croupier.table.paused_by:
        raise RefusedError(refusals.ALREADY_CLOSED if closing else refusals.ALREADY_PAUSED)
    croupier.emit(e.TablePaused(command.scope))
    if croupier.table.stage == "betting":
        _return_bets(croupier, "closed" if closing else "pause")


def _resume(croupier: Croupier, command: Command) -> None:
    if command.scope not in croupier.table.paused_by:
        raise RefusedError(
            refusals.ALREADY_OPEN if command.scope in CLOSURES else refusals.NOT_PAUSED
        )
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
        raise bad_input("no one may void a round that they play in")
    croupier.void()
