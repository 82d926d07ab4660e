"""Amounts in faults. The ledger stores cents, and people read chips."""

from ledger.codec import encode
from tables.wording.amounts import chips

# The fields of events, records and projections that hold cents.
_MONEY = frozenset(
    ("amount", "balance", "bet", "bets", "held", "insurance", "net", "paid", "stake", "staked",
     "chips", "kept_chips", "stack")
)  # fmt: skip


def in_chips(cents: int) -> str:
    return f"{chips(cents)} chips"


def field_text(name: str, value: object) -> str:
    """A field's value as JSON, or in chips if it is an amount."""
    return in_chips(value) if name in _MONEY and type(value) is int else encode(value).decode()
