"""A player's daily limits, with the player's own beside the operator's."""

from typing import NamedTuple

from casino.console.times import moment_text
from ledger.wallets.events import LimitKind, Setter
from ledger.wallets.state import Limit, Terms
from tables.wording.wallets import LIMIT_LABELS, limit_text


class LimitRow(NamedTuple):
    label: str
    player: str
    operator: str
    in_force: str


def limits_asked(terms: Terms, setter: Setter) -> dict[LimitKind, int | None]:
    """What one side last set each limit to, even if it is not yet in force."""
    values = {limit.kind: limit.value for limit in terms.limits if limit.setter == setter}
    return {kind: values.get(kind) for kind in LIMIT_LABELS}


def limit_rows(terms: Terms, now: int) -> list[LimitRow]:
    set_by = {(limit.kind, limit.setter): limit for limit in terms.limits}
    return [
        LimitRow(
            label,
            _text(set_by.get((kind, "player")), now),
            _text(set_by.get((kind, "operator")), now),
            limit_text(terms.limit(kind, now)),
        )
        for kind, label in LIMIT_LABELS.items()
    ]


def _text(limit: Limit | None, now: int) -> str:
    current = limit_text(limit.at(now) if limit else None)
    if limit is None or not limit.waits(now):
        return current
    return f"{current}, then {limit_text(limit.value)} from {moment_text(limit.effective_at)}"
