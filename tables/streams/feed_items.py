"""What the feed says of a round that has ended: no card and no seed, only who won what."""

from ledger import feed
from tables.blackjack.state import round_id
from tables.streams.table import TableStream


def add_ended_round(stream: TableStream) -> None:
    table = stream.state
    if table.book:
        return  # In the feed, a room's rounds would pass for the house's.
    players: dict[int, dict[str, int]] = {}
    for spot in table.spots:
        own = players.setdefault(spot.player, {"player": spot.player, "staked": 0, "net": 0})
        if not table.voided:
            own["staked"] += spot.staked
            own["net"] += spot.net
    data = {
        "id": round_id(table.id, table.round),
        "table": table.id,
        "game": table.game.name,
        "voided": table.voided,
        "players": list(players.values()),
    }
    feed.add_item(stream.writes, "round.ended", stream.at, data)
