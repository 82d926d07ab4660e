"""A player's daily limits, with each side's own beside the others'."""

from typing import NamedTuple

from casino.console.times import moment_text
from ledger.wallets.events import LimitKind, Setter
from ledger.wallets.state import Limit, Terms
from tables.wording.wallets import LIMIT_LABELS, limit_text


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
