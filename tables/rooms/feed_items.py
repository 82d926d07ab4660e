"""What the feed says of a room that has ended: its terms and standings, and none of its links."""

from msgspec.structs import asdict

from ledger import feed
from tables.rooms.state import Room


def publish_result(room: Room, at: int) -> None:
    data = {
        "id": room.id,
        "game": room.game,
        "chips": room.chips,
        "rounds": room.rounds,
        "started": bool(room.tables),
        "ending": room.ending,
        "players": [asdict(standing) for standing in room.standings],
    }
    feed.publish("room.ended", at, data)
