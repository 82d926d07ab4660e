"""What a room may order at its tables: to seat and unseat, to give a fresh stack, and to go on."""

from ledger.refusals import RefusedError, bad_input
from tables.blackjack import events as e
from tables.blackjack import refusals as r
from tables.blackjack.commands import Command
from tables.blackjack.croupier import Croupier
from tables.blackjack.seating import Member, Seating


def seat_first_members(croupier: Croupier, seating: Seating) -> None:
    if not seating.room or (seating.rounds_left is not None and seating.rounds_left < 1):
        raise bad_input("a seating names its room, and has at least one round or no end")
    for member in seating.members:
        _seat(croupier, member.player, member.spot, member.stack)
    if croupier.table.finished:
        raise bad_input("a tournament's table needs a member who can pay the minimum bet")


def seat(croupier: Croupier, command: Command) -> None:
    _require_no_end(croupier)
    table = croupier.table
    free = [spot for spot in range(1, table.spot_count + 1) if spot not in table.holders]
    if not free:
        raise RefusedError(r.TABLE_FULL)
    if command.player is None:
        raise bad_input("the command names no player")
    _seat(croupier, command.player, free[0], _checked(command.stack))


def unseat(croupier: Croupier, command: Command) -> None:
    member = _member(croupier, command)
    if _has_cards(croupier, member):
        croupier.emit(e.UnseatOrdered(member.player))
        if _seating(croupier).engine >= 2:
            _play_for(croupier, member)
        return
    _return_bet(croupier, member)
    croupier.unseat(member)
    table = croupier.table
    if table.finished and not table.waiting:
        croupier.emit(e.WaitStarted())


def restack(croupier: Croupier, command: Command) -> None:
    _require_no_end(croupier)
    member, stack = _member(croupier, command), _checked(command.stack)
    if member.next_stack is not None:
        raise bad_input("that member already gets a fresh stack when the round ends")
    if _has_cards(croupier, member):
        croupier.emit(e.RestackOrdered(member.player, stack))
        return
    _return_bet(croupier, member)
    croupier.restack(member, stack)


def go_on(croupier: Croupier, command: Command) -> None:
    table = croupier.table
    # The order names the round that ended, so that a late copy cannot cut the next wait short.
    if not table.waiting or table.finished or command.round != table.round:
        raise bad_input("the table is not waiting to go on from that round")
    croupier.emit(e.WaitEnded())
    if not table.paused_by:
        croupier.open_round()


def _seating(croupier: Croupier) -> Seating:
    if croupier.table.seating is None:
        raise bad_input("the table belongs to no room")
    return croupier.table.seating


def _require_no_end(croupier: Croupier) -> None:
    if _seating(croupier).rounds_left is not None:
        raise bad_input("no chips join a tournament once it has started")


def _member(croupier: Croupier, command: Command) -> Member:
    member = _seating(croupier).member(command.player)
    if member is None or member.leaving:
        raise bad_input("that player has no seat at the table, or is leaving it")
    return member


def _checked(stack: int | None) -> int:
    if stack is None or stack < 1:
        raise bad_input("a stack is more than nothing")
    return stack


def _seat(croupier: Croupier, player: int, spot: int, stack: int) -> None:
    table = croupier.table
    if player in table.holders.values():
        raise bad_input("that player already has a seat at the table")
    if spot in table.holders or not 1 <= spot <= table.spot_count:
        raise bad_input("each member needs a spot of their own")
    croupier.emit(e.MemberSeated(player, _checked(stack), stack, spot))


def _has_cards(croupier: Croupier, member: Member) -> bool:
    table = croupier.table
    return table.stage in ("insurance", "playing") and table.staked_by(member.player) > 0


def _play_for(croupier: Croupier, member: Member) -> None:
    """Passes insurance and stands for a member who has left, so that no one waits for them.

    If their turn is still to come, the croupier stands for them when it does.
    """
    if spot := croupier.table.unanswered(member.player):
        croupier.emit(e.InsurancePassed(member.player, spot.number, automatic=True))
        croupier.start_play_if_answered()
    elif croupier.table.turn:
        croupier.finish_if_played()


def _return_bet(croupier: Croupier, member: Member) -> None:
    table = croupier.table
    if table.stage == "betting" and (staked := table.staked_by(member.player)):
        croupier.emit(e.BetsReturned(member.player, staked, "room", automatic=True))
