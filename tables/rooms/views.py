"""A room as its members and watchers see it. The caller decides who may see it at all."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, TypedDict

from django.http import HttpRequest

from ledger import clock, sql
from ledger.refusals import RefusedError
from tables.blackjack.state import Table
from tables.reading import access, room_links
from tables.reading.access import Viewer
from tables.rooms import refusals
from tables.rooms.state import Ending, Room, Status
from tables.rooms.stream import RoomStream
from tables.streams.table import TableStream


class RoomSnapshot(NamedTuple):
    room: Room
    tables: list[Table]
    names: Mapping[int, str]


class RoomStanding(TypedDict):
    player: int
    name: str
    chips: int
    place: int
    table: str | None
    out: bool
    left: bool
    removed: bool
    bot: bool
    fresh_stacks: int
    rounds_played: int | None


class RoomTable(TypedDict):
    id: str
    rounds_left: int | None
    waiting: bool


class PublicView(TypedDict):
    id: str
    version: int
    status: Status
    game: str
    chips: int
    min_bet: int | None
    rounds: int | None
    rounds_left: int | None
    paused: bool
    ending: Ending | None
    host: int
    tables: list[RoomTable]
    standings: list[RoomStanding]
    previous: str | None
    rematch: str | None
    title: str | None
    starts_at: str | None
    started_at: str | None
    listed: bool
    weekly: bool
    season: str | None


class OwnView(TypedDict):
    you: int | None
    table: str | None
    invite: str | None
    watch: str | None


class RoomView(PublicView, OwnView):
    pass


def room_view(room_id: str, viewer: int | None, *, watching: bool = False) -> RoomView:
    snapshot = read_rooms([room_id]).get(room_id)
    if snapshot is None:
        raise RefusedError(refusals.NO_ROOM)
    return {**public_view(snapshot), **own_view(snapshot, viewer, watching=watching)}


def read_rooms(ids: Collection[str]) -> dict[str, RoomSnapshot]:
    """Takes three queries for any number of rooms. A room that does not exist is left out."""
    rooms = [stream.state for stream in RoomStream.load(ids, sql.Writes(), lock=False).values()]
    tables = TableStream.load([t for room in rooms for t in room.tables], sql.Writes(), lock=False)
    players = list({member.player for room in rooms for member in room.entrants})
    names = dict(sql.look_up("id, username", "ledger_player WHERE id {keys}", players))
    return {
        room.id: RoomSnapshot(room, [tables[table].state for table in room.tables], names)
        for room in rooms
    }


def public_view(snapshot: RoomSnapshot) -> PublicView:
    """The part of the view that is the same for everyone."""
    room, tables, _ = snapshot
    schedule = room.schedule
    shown = [
        RoomTable(
            id=table.id,
            rounds_left=table.seating.rounds_left,
            waiting=table.waiting and not table.finished and not room.ending,
        )
        for table in tables
        if table.seating
    ]
    return PublicView(
        id=room.id,
        # Stacks change only with the room's own events, or when a round ends.
        version=room.version + sum(table.last_round for table in tables),
        status=room.status,
        game=room.game,
        chips=room.chips,
        min_bet=room.min_bet or None,
        rounds=room.rounds,
        rounds_left=_rounds_left(room, tables),
        paused=room.paused,
        ending=room.ending,
        host=room.host,
        tables=shown,
        standings=_standings(snapshot),
        previous=room.previous,
        rematch=room.rematch,
        title=schedule.title if schedule else None,
        starts_at=clock.iso(schedule.starts_at) if schedule else None,
        started_at=clock.iso(room.started_at) if room.started_at else None,
        listed=bool(schedule and schedule.listed),
        weekly=room.repeats,
        season=schedule.season if schedule else None,
    )


def own_view(snapshot: RoomSnapshot, viewer: int | None, *, watching: bool = False) -> OwnView:
    """The part of the view that depends on the viewer. `watching` means by the watching link.

    The watching link reveals the invitation, for a television to show. So the host is the only
    member who is given that link.
    """
    room = snapshot.room
    member = room.member(viewer) if viewer in room.present else None
    invite = watch = None
    if room.takes_newcomers and (member or watching):
        invite = room_links.invitation_secret(room.invitation_label)
    if watching or (member and viewer == room.host):
        watch = room_links.watching_secret(room.watch_label)
    return OwnView(
        you=viewer if member else None,
        table=member.table if member else None,
        invite=invite,
        watch=watch,
    )


def _rounds_left(room: Room, tables: list[Table]) -> int | None:
    """The rounds that the slowest table has still to play, counting its open one."""
    if room.rounds is None or not tables:
        return room.rounds
    left = {table.id: table.seating.rounds_left or 0 for table in tables if table.seating}
    playing = [left[table.id] for table in tables if not table.finished]
    return max(playing) if playing else min(left.values())


def _standings(snapshot: RoomSnapshot) -> list[RoomStanding]:
    room, tables, names = snapshot
    members = {member.player: member for member in room.members}
    still_in = {member.player for table in tables for member in table.members_in}
    seats = [seat for table in tables if table.seating for seat in table.seating.members]
    restacked = {s.player: s.fresh_stacks for s in seats if room.engine >= 2 and not s.leaving}
    rows = []
    for standing in room.standings or room.standings_at(t.seating for t in tables if t.seating):
        member = members[standing.player]
        rows.append(
            RoomStanding(
                player=member.player,
                name=names[member.player],
                chips=standing.chips,
                place=standing.place,
                table=member.table,
                out=member.presence != "present"
                or (bool(tables) and member.player not in still_in),
                left=member.presence == "left",
                removed=member.presence == "removed",
                bot=member.bot,
                fresh_stacks=member.fresh_stacks + restacked.get(member.player, 0),
                rounds_played=standing.rounds_played,
            )
        )
    return rows


def look_at_room(room: str, request: HttpRequest, player: int | None) -> tuple[RoomView, Viewer]:
    # Read before checking access, or a link revoked in between would be shown the new secrets.
    snapshot = read_rooms([room]).get(room)
    viewer = snapshot and access.room_viewer(room, request, player)
    if not snapshot or not viewer:
        raise RefusedError(refusals.NO_ROOM)
    return view_for(snapshot, public_view(snapshot), viewer), viewer


def view_for(snapshot: RoomSnapshot, public_view: PublicView, viewer: Viewer) -> RoomView:
    return {**public_view, **own_view(snapshot, viewer.player, watching=bool(viewer.watch))}
