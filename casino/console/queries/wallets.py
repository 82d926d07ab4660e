"""A wallet's movements and daily limits, as the console shows them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from casino.accounts.records import statement
from casino.console.queries.search import names_of
from casino.console.times import moment_text
from ledger import store
from ledger.chain import Entry
from ledger.wallets.events import BalanceAdjusted, ChipsTransferred, LimitKind, Setter
from ledger.wallets.state import Limit, Terms
from ledger.wallets.stream import WalletStream, wallet_stream
from tables.reading.paging import SIZE, Page, version_before
from tables.wording.names import player_name
from tables.wording.wallets import LIMIT_LABELS, limit_text


@dataclass
class PlayerMovement:
    player: int
    line: statement.StatementLine
    staff: tuple[str, ...] = ()  # Who made an adjustment or a transfer, and then who approved it.

    @property
    def before(self) -> int:
        return self.line.event.balance - self.line.amount


def movement_of(row: Entry) -> PlayerMovement:
    """Decodes a wallet's event, which must be one that moves chips."""
    line = statement.StatementLine(
        row.version, row.at, WalletStream.codec.decode(row.type, row.payload)
    )
    return PlayerMovement(int(row.stream.partition(":")[2]), line)


def named_movements(rows: Iterable[Entry]) -> list[PlayerMovement]:
    """Decodes movements, and names those who made the adjustments and transfers among them."""
    movements = list(map(movement_of, rows))
    staff = [_staff_of(movement) for movement in movements]
    names = names_of(member for members in staff for member in members)
    for movement, members in zip(movements, staff, strict=True):
        movement.staff = tuple(player_name(member, names) for member in members)
    return movements


def _staff_of(movement: PlayerMovement) -> list[int]:
    event = movement.line.event
    if isinstance(event, ChipsTransferred):
        return [event.actor]
    if not isinstance(event, BalanceAdjusted):
        return []
    return [member for member in (event.actor, event.approver) if member]


def movement_page(player: int, before: str = "", size: int = SIZE) -> Page[PlayerMovement]:
    page = statement.movements(player, version_before(before), size)
    return Page(named_movements(page.rows), page.next)


def last_movement(player: int, moment: int) -> statement.StatementLine | None:
    """The line that states the balance at that moment. None if the wallet had no chips yet."""
    version = store.version_at(wallet_stream(player), moment)
    rows = statement.movements(player, version + 1, 1).rows
    return movement_of(rows[0]).line if rows else None


class LimitRow(NamedTuple):
    label: str
    player: str
    staff: str
    key: str
    in_force: str


def limits_asked(terms: Terms, setter: Setter) -> dict[LimitKind, int | None]:
    """What one side last set each limit to, even if it is not yet in force."""
    return {kind: terms.set_by(setter, kind).value for kind in LIMIT_LABELS}


def limit_rows(terms: Terms, now: int) -> list[LimitRow]:
    return [
        LimitRow(
            label,
            _text(terms.set_by("player", kind), now),
            _text(terms.set_by("operator", kind), now),
            _text(terms.set_by("key", kind), now),
            limit_text(terms.limit(kind, now)),
        )
        for kind, label in LIMIT_LABELS.items()
    ]


def _text(limit: Limit, now: int) -> str:
    current = limit_text(limit.at(now))
    if not limit.waits(now):
        return current
    return f"{current}, then {limit_text(limit.value)} from {moment_text(limit.effective_at)}"
