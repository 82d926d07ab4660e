"""Applies events to a room's state. It checks nothing, since `decide` has already done so."""

from collections.abc import Callable, Collection
from typing import assert_never

from msgspec.structs import replace

from tables.rooms import events as e
from tables.rooms.state import Member, Room


def evolve(room: Room, event: e.AnyEvent, at: int) -> Room:
    return replace(_step(room, event, at), version=room.version + 1, changed_at=at)


def _step(room: Room, event: e.AnyEvent, at: int) -> Room:
    match event:
        case e.RoomCreated():
            return replace(
                room, host=event.host, game=event.game, chips=event.chips, rounds=event.rounds,
                watch_label=event.watch_label, previous=event.previous, created_at=at,
                engine=event.engine, min_bet=event.min_bet, schedule=event.schedule,
            )  # fmt: skip
        case e.MemberJoined(player) if room.member(player):
            return _change(room, [player], lambda member: replace(member, presence="present"))
        case e.MemberJoined(player):
            return replace(room, members=(*room.members, Member(player, at, bot=event.bot)))
        case e.MemberLeft(player):
            return _change(room, [player], lambda member: _gone(member, event, room.invitation))
        case e.HostChanged(player):
            return replace(room, host=player)
        case e.LinksRenewed():
            number = room.invitation + 1
            label = event.watch_label or f"{room.id}:{number}"
            return replace(room, invitation=number, watch_label=label)
        case e.RoomStarted():
            return replace(room, status="playing", started_at=at if room.schedule else None)
        case e.TableAdded(table):
            room = replace(room, tables=(*room.tables, table))
            return _change(room, event.players, lambda member: replace(member, table=table))
        case e.SeatGiven(player, table):
            return _change(room, [player], lambda member: replace(member, table=table))
        case e.FreshStackGiven(table=str()) if room.engine >= 2:
            return room  # The table counts it, since only it knows whether it gives anything.
        case e.FreshStackGiven(player):
            return _change(
                room, [player], lambda member: replace(member, fresh_stacks=member.fresh_stacks + 1)
            )
        case e.TableReleased():
            return room
        case e.RoomPaused() | e.RoomResumed():
            return replace(room, paused=isinstance(event, e.RoomPaused))
        case e.RoomClosed(why):
            return replace(room, ending=why, paused=False)
        case e.RoomEnded(standings):
            return replace(room, status="ended", standings=standings, ended_at=at)
        case e.RepeatsStopped():
            return replace(room, repeats_stopped=True)
        case e.RematchMade():
            return replace(room, rematch=event.room)
    assert_never(event)


def _gone(member: Member, event: e.MemberLeft, invitation: int) -> Member:
    member = replace(
        member,
        presence="left",
        kept_chips=event.kept_chips,
        rounds_played=member.rounds_played + event.rounds_played,
        fresh_stacks=member.fresh_stacks + event.fresh_stacks,
    )
    if event.why == "removed":
        return replace(member, presence="removed", removed_under=invitation)
    return member


def _change(room: Room, players: Collection[int], change: Callable[[Member], Member]) -> Room:
    members = [change(member) if member.player in players else member for member in room.members]
    return replace(room, members=tuple(members))
