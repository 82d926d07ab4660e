"""What the wallets say that players were owed at a midnight.

Finding it means searching the events of each wallet that was used both before and after, so a task
stores the answer for each midnight. A stored answer is used only while the cashier and the tables
add up to it. So a difference in a statement always comes from a fresh search of the wallets.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice

from django.db import connection
from django.db.models import Min, Sum
from msgspec import Struct

from casino.console.queries.stored import DAMAGE
from casino.proof.database.snapshot import one_snapshot
from ledger import clock, store
from ledger.chain import Entry
from ledger.models import NotableEvent, Wallet
from ledger.wallets.events import MOVEMENT_TYPES, ChipsIssued, ChipsTransferred
from ledger.wallets.stream import WalletStream, wallet_stream
from tables.models import OwedAtMidnight
from tables.reading.rollups import BY_CASHIER, BY_GAME
from tables.reading.sums import Sums
from tables.writing.pacing import giving_way

_WALLETS_AT_ONCE = 500
_FIRST_EVENTS = (ChipsIssued.type, ChipsTransferred.type)
_TIME_TO_COMMIT = 5 * clock.MINUTE  # An event that is dated before midnight may commit after it.


class ChipsOwed(Struct):
    balance: int = 0
    held: int = 0
    unreadable: list[str] = []  # Damaged events, whose wallets are missing from the sums.

    @property
    def total(self) -> int:
        return self.balance + self.held


def owed_before(moment: int, is_bot: bool | None) -> ChipsOwed:
    """The chips owed just before `moment`.

    With None for `is_bot`, it covers people and bots. Call this in `one_snapshot`.
    """
    crowds = [False, True] if is_bot is None else [is_bot]
    rows = OwedAtMidnight.objects.filter(at=moment, is_bot__in=crowds, is_whole=True)
    if len(rows) == len(crowds):
        stored = ChipsOwed(sum(row.balance for row in rows), sum(row.held for row in rows))
        if stored.total == _moved_before(moment, is_bot):
            return stored
    return _search(moment, is_bot)


def store_one_midnight() -> None:
    """Stores the latest midnight that is missing. It does only one, since each may take seconds."""
    due, stored = set(_past_midnights()), set(OwedAtMidnight.objects.values_list("at", flat=True))
    # A stored time that is not a past midnight came from another time zone, or a clock that was
    # ahead.
    if strays := stored - due:
        with giving_way():
            OwedAtMidnight.objects.filter(at__in=strays).delete()
    if missing := due - stored:
        at = max(missing)
        with one_snapshot():
            found = {is_bot: _search(at, is_bot) for is_bot in (False, True)}
        rows = [
            OwedAtMidnight(
                at=at, is_bot=is_bot, balance=owed.balance, held=owed.held,
                is_whole=not owed.unreadable,
            )
            for is_bot, owed in found.items()
        ]  # fmt: skip
        with giving_way():
            OwedAtMidnight.objects.bulk_create(rows, ignore_conflicts=True)


def _past_midnights() -> Iterator[int]:
    if (opened := NotableEvent.objects.aggregate(first=Min("at"))["first"]) is None:
        return
    day = date.fromisoformat(clock.local_day(clock.now() - _TIME_TO_COMMIT))
    while (midnight := clock.midnight(day)) > opened:
        yield midnight
        day -= timedelta(days=1)


def _moved_before(moment: int, is_bot: bool | None) -> int:
    """The chips that players had gained before `moment`, by the cashier's and tables' sums."""
    only = {} if is_bot is None else {"is_bot": [is_bot]}
    [[given]] = Sums(BY_CASHIER, (), ("amount",), until=moment, only=only).read()
    [[won]] = Sums(BY_GAME, (), ("net",), until=moment, only=only).read()
    return int(given + won)


def _search(moment: int, is_bot: bool | None) -> ChipsOwed:
    """Sums what each wallet stated just before `moment`.

    A wallet that has not been used since still holds that amount, and one that was opened since
    held nothing, so only the others' events are searched.
    """
    if connection.vendor == "postgresql":
        # PostgreSQL overrates the cost of these searches, and would spend longer compiling each
        # than running it.
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL jit = off")
    wallets = Wallet.objects.all()
    if is_bot is not None:
        wallets = wallets.filter(player__is_bot=is_bot)
    resting = wallets.filter(at__lt=moment)
    owed = ChipsOwed(
        **resting.aggregate(balance=Sum("balance", default=0), held=Sum("held", default=0))
    )
    used_since = wallets.filter(at__gte=moment).values_list("player_id")
    opened_since = NotableEvent.objects.filter(type__in=_FIRST_EVENTS, at__gte=moment, version=1)
    searched = used_since.difference(opened_since.values_list("player_id")).iterator()
    while streams := [wallet_stream(player) for [player] in islice(searched, _WALLETS_AT_ONCE)]:
        for movement in _last_movements(streams, moment):
            try:
                stated = WalletStream.codec.decode(movement.type, movement.payload)
                owed.balance, owed.held = owed.balance + stated.balance, owed.held + stated.held
            except DAMAGE:
                owed.unreadable.append(f"Event {movement.version} of {movement.stream}")
    return owed


def _last_movements(streams: list[str], moment: int) -> Iterator[Entry]:
    versions = store.versions_at([(stream, moment - 1) for stream in streams])
    for last in store.read_each(zip(streams, versions, strict=True)):
        if last.type in MOVEMENT_TYPES:
            yield last
        else:
            yield from islice(store.read_back(last.stream, last.version, MOVEMENT_TYPES), 1)
