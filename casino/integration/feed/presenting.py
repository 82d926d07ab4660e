"""Turns stored items into JSON, with what a key may know of the players in them."""

from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from casino.integration.feed import shapes
from casino.integration.models import OutsidePlayer
from ledger import clock, sql
from ledger.codec import encode

# For each type, the item's shape and the decoder of its data.
_SHAPES = {
    shape.__struct_config__.tag: (shape, msgspec.json.Decoder(shape.__annotations__["data"]).decode)
    for shape in get_args(shapes.AnyItem)
}
_OUTSIDE_IDS = (
    f"SELECT p.id, o.outside_id FROM ledger_player p LEFT JOIN {OutsidePlayer._meta.db_table} o"
    " ON o.player_id = p.id WHERE p.is_outside AND p.id {keys}"
)


def as_json(rows: Sequence[sql.Values]) -> list[bytes]:
    """Each row is an item's number, id, type, time and data."""
    items = []
    for _, item_id, kind, at, data in rows:
        shape, decode = _SHAPES[kind]
        items.append(shape(item_id, clock.iso(at), decode(data)))
    _name_players([player for item in items for player in _players_in(item.data)])
    return [encode(item) for item in items]


def _players_in(data: Any) -> Sequence[shapes.AboutPlayer]:
    return [data] if isinstance(data, shapes.AboutPlayer) else getattr(data, "players", ())


def _name_players(mentions: Sequence[shapes.AboutPlayer]) -> None:
    """Outside ids are looked up now, and never stored in an item, so they go with the account."""
    if not mentions:
        return
    players = list({mention.player for mention in mentions})
    outside_ids: dict[int | None, str | None] = dict(sql.select(_OUTSIDE_IDS, players))
    for mention in mentions:
        if mention.player in outside_ids:
            mention.outside_id = outside_ids[mention.player]
        else:
            mention.player = None
