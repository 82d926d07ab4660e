"""The orders that a room's events give its tables, in the same transaction as those events."""

from tables.blackjack.commands import Command
from tables.blackjack.seating import Member, Seating
from tables.rooms import events as e
from tables.rooms.state import Room


def orders_for(room: Room, event: e.AnyEvent) -> list[tuple[str, Command]]:
    """Each table's id with its order. `room` is the room after the event."""
    pause = Command("pause", scope="room")
    match event:
        case e.TableAdded(table, game, players, chips):
            members = [Member(spot, player, chips) for spot, player in enumerate(players, 1)]
            seating = Seating(
                room.id, room.rounds, tuple(members), engine=room.engine, min_bet=room.min_bet
            )
            opening = table, Command("open", game=game, seating=seating)
            return [opening, (table, pause)] if room.paused else [opening]
        case e.SeatGiven(player, table, chips):
            return [(table, Command("seat", player=player, stack=chips))]
        case e.MemberLeft(player, table=str(table)):
            return [(table, Command("unseat", player=player))]
        case e.FreshStackGiven(player, str(table)):
            return [(table, Command("restack", player=player, stack=room.chips))]
        case e.TableReleased(table, number):
            return [(table, Command("go_on", round=number))]
        case e.RoomPaused():
            return [(table, pause) for table in room.tables]
        case e.RoomResumed():
            return [(table, Command("resume", scope="room")) for table in room.tables]
        case e.RoomClosed():
            return [(table, Command("pause", scope="closed")) for table in room.tables]
    return []


def in_sequence(orders: list[tuple[str, Command]]) -> list[tuple[str, Command]]:
    """Sorts one command's orders so that tables close first.

    Otherwise, unseating a member could start a deal for the others at a table that is closing.
    """
    return sorted(orders, key=lambda order: order[1].scope != "closed")
