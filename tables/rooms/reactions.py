"""Passes members' reactions on to a room's followers."""

from collections.abc import Collection
from typing import NamedTuple

from ledger import clock, sql
from ledger.refusals import RefusedError
from tables.models import Reaction
from tables.writing.messages import RATE_LIMITED

PAUSE = 2 * clock.SECOND  # The least time between two of a member's reactions.
STALE_AFTER = 5 * clock.SECOND


class Sent(NamedTuple):
    room: str
    player: int
    name: str
    reaction: str
    at: int


def send(room: str, member: int, reaction: str) -> None:
    now = clock.now()
    fields = {"room": room, "name": reaction, "at": now}
    last, is_first = Reaction.objects.get_or_create(player_id=member, defaults=fields)
    if is_first:
        return
    # Of two reactions that are sent at once, only the first finds the row unchanged.
    unchanged = Reaction.objects.filter(player_id=member, at=last.at)
    if not clock.has_passed(PAUSE, last.at, now) or not unchanged.update(**fields):
        raise RefusedError(RATE_LIMITED)


def recent(rooms: Collection[str]) -> set[Sent]:
    rows = sql.look_up(
        "room, player_id, username, name, at",
        "tables_reaction JOIN ledger_player ON id = player_id WHERE room {keys}",
        list(rooms),
    )
    now = clock.now()
    return {
        sent for sent in map(Sent._make, rows) if not clock.has_passed(STALE_AFTER, sent.at, now)
    }
