"""A room as a stream: how it is loaded, projected and reported in the feed."""

import re
from collections.abc import Collection
from typing import Self, get_args

import msgspec

from ledger import clock, sql
from ledger.codec import Codec, encode
from ledger.stream import FeedItem, Stream
from tables import models
from tables.rooms import events as e
from tables.rooms.commands import Command
from tables.rooms.decide import decide
from tables.rooms.evolve import evolve
from tables.rooms.state import ROOM_ID, Room, Schedule

decode_room = msgspec.json.Decoder(Room).decode


def room_stream(room: str) -> str:
    return f"room:{room}"


class RoomStream(Stream[Room, e.AnyEvent]):
    codec = Codec(get_args(e.AnyEvent))
    head_model = models.Room
    outlasts_restore = (e.MemberLeft, e.LinksRenewed, e.RepeatsStopped, e.RoomClosed)

    @classmethod
    def blank(cls, key: str, writes: sql.Writes) -> Self:
        return cls(room_stream(key), Room(key), writes)

    @classmethod
    def load(cls, keys: Collection[str], writes: sql.Writes, *, lock: bool) -> dict[str, Self]:
        """A room that does not exist is left out."""
        rows, busy = sql.load_heads(
            "id, state, version, hash, at",
            "tables_room r WHERE id {keys} ORDER BY id",
            [room for room in keys if re.fullmatch(ROOM_ID, room)],
            lock="r" if lock else "",
        )
        rooms = {
            room: cls(room_stream(room), decode_room(state), writes, version, head, at)
            for room, state, version, head, at in rows
        }
        for room in busy:
            rooms[room].busy = True
        return rooms

    def decide(self, command: Command, now: int) -> list[e.AnyEvent]:
        return decide(self.state, command, now)

    def feed_item(self, event: e.AnyEvent) -> FeedItem | None:
        """The terms and standings of a room that has ended, and none of its links."""
        if not isinstance(event, e.RoomEnded):
            return None
        room = self.state
        bots = {member.player for member in room.members if member.bot}
        return "room.ended", {
            "id": room.id,
            "game": room.game,
            "chips": room.chips,
            "rounds": room.rounds,
            "started": bool(room.tables),
            "ending": room.ending,
            **(_schedule_for_feed(room.schedule) if room.schedule else {}),
            "players": [
                msgspec.structs.asdict(each) | {"bot": each.player in bots}
                for each in room.standings
            ],
        }

    def evolve(self, event: e.AnyEvent, at: int) -> Room:
        return evolve(self.state, event, at)

    def project(self, event: e.AnyEvent) -> None:
        if event.command and event.command.reason is not None:
            self.mark_notable(event.type)
        match event:
            case e.MemberJoined(player) | e.MemberLeft(player) | e.SeatGiven(player):
                self._write_members([player])
            case e.TableAdded():
                self._write_members(event.players)
            case e.RoomEnded(standings):
                self._write_members([standing.player for standing in standings])

    def head_values(self) -> sql.Values:
        room = self.state
        return (
            room.id, room.status, room.host or None, room.game, room.chips, room.rounds,
            room.ending, room.watch_label, room.created_at, room.ended_at, encode(room).decode(),
            room.maker or None, room.paused, *_schedule_values(room),
        )  # fmt: skip

    def _write_members(self, players: Collection[int]) -> None:
        room, rows = self.state, self.writes.rows[models.Member]
        results = {s.player: (s.chips, s.place, s.rounds_played) for s in room.standings}
        # PostgreSQL refuses a statement that writes one row twice.
        rows[:] = [row for row in rows if row[0] != room.id or row[1] not in players]
        rows += [
            (room.id, each.player, each.joined_at, each.presence, each.table,
             *results.get(each.player, (None, None, None)))
            for each in room.members
            if each.player in players
        ]  # fmt: skip


def _schedule_for_feed(plan: Schedule) -> dict[str, str | None]:
    starts_at = clock.iso(plan.starts_at)
    return {"name": plan.name, "title": plan.title, "starts_at": starts_at, "season": plan.season}


def _schedule_values(room: Room) -> sql.Values:
    if (plan := room.schedule) is None:
        return "", "", None, False, False, None
    return plan.name, plan.title, plan.starts_at, plan.listed, room.repeats, plan.season


def read_room(room: str) -> Room | None:
    stream = RoomStream.load([room], sql.Writes(), lock=False).get(room)
    return stream.state if stream else None
