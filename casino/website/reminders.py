"""What every page reminds a player of: hands and tournaments that wait, and time played.

Hands and time are worked out from bets and rounds, so signing out or changing device resets
neither.
"""

from typing import NamedTuple

from django.db.models import Sum

from casino.accounts.records import statement
from casino.website.rooms.titles import title_of
from ledger import clock, store
from ledger.prepared import Argument, Query, prepared
from ledger.store import LAST_VERSION
from ledger.wallets.events import Payment, StakeHeld
from ledger.wallets.state import WalletState
from ledger.wallets.stream import wallet_stream
from tables import models
from tables.models import Total
from tables.streams.table import QUARTER_HOUR
from tables.wording.names import game_title, private_tables

# Open hands at shared tables are found from this many of the latest payments. That is enough,
# because a table's clock ends a hand long before its player can make so many elsewhere.
PAYMENTS_SEARCHED = 100


class OpenHand(NamedTuple):
    table: str
    title: str
    dealt: bool


def of(wallet: WalletState) -> list[OpenHand]:
    if not wallet.held:
        return []
    private = private_tables(wallet.player)
    lately = statement.newest(wallet.player, LAST_VERSION, PAYMENTS_SEARCHED).rows
    paid_at = {line.event.table for line in lately if isinstance(line.event, Payment)}
    rows = models.Table.objects.filter(id__in=paid_at | private.keys()).order_by("id")
    return [
        OpenHand(table.id, private.get(table.id) or game_title(table.id), table.stage != "betting")
        for table in (row.current for row in rows)
        if table.stage != "ended" and table.staked_by(wallet.player)
    ]


MOST_TOURNAMENTS = 30


class Tournaments(NamedTuple):
    """A player's open tournaments, except the one whose page they are on."""

    started: dict[str, str]  # The title of each that has started, by the player's table there.
    mark: str  # It changes when a tournament starts or ends, and is empty if there are none.


def tournaments(player: int, path: str) -> Tournaments:
    elsewhere = [(room, table) for room, table in _places(player) if room not in path.lower()]
    return Tournaments(
        {table: title_of(room) for room, table in elsewhere if table},
        "".join(f"_{table or room}" for room, table in elsewhere),
    )


@prepared
def _places(player: Argument) -> Query:
    places = models.Member.objects.filter(player=player, presence="present", place=None)
    places = places.filter(room__ending=None, room__rounds__isnull=False).order_by("room_id")
    return places.values_list("room", "table")[:MOST_TOURNAMENTS]


REST = 2 * QUARTER_HOUR  # Two whole quarter-hours without a round end a sitting.
LONGEST = 48 * clock.HOUR


class Sitting(NamedTuple):
    seconds: int | None  # Since the first bet after the last rest; None if there is no such bet.
    net: int


def current(wallet: WalletState, now: int) -> Sitting:
    if wallet.version <= 1:  # A wallet's first event is its welcome, so there has been no bet.
        return Sitting(None, 0)
    totals = Total.objects.filter(player_id=wallet.player, quarter__gte=now - LONGEST)
    quarters = totals.values_list("quarter").annotate(Sum("net")).order_by("-quarter")
    earliest, net = now - now % QUARTER_HOUR, 0
    for quarter, quarter_net in quarters:
        if earliest - quarter > REST:
            break
        earliest, net = quarter, net + quarter_net
    # No round ended in the rest before `earliest`, so a bet placed then is this sitting's first.
    stream = wallet_stream(wallet.player)
    since = store.read(stream, store.version_at(stream, earliest - REST) + 1)
    began = next((entry.at for entry in since if entry.type == StakeHeld.type), None)
    return Sitting(None if began is None else max(0, now - began) // clock.SECOND, net)
