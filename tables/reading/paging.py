"""Pages that cost the same however many rows there are, and however far along they lie.

A page starts beyond the key of the last row shown, never at an offset.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Generic, Literal, TypeVar

from django.db.models import Model, Q, QuerySet

from ledger.chain import Entry

# A filter that no index serves is tried on this many rows, and the next page searches on.
WINDOW = 2000

T = TypeVar("T")
M = TypeVar("M", bound=Model)


@dataclass
class Page(Generic[T]):
    rows: list[T]
    next: str | None  # Where the next page starts, or None if this is the last.
    searched_to: int | None = None  # Set if the page is short because its window ended there.


def take(
    rows: QuerySet[M], size: int, place_of: Callable[[M], object], edge: int | None = None
) -> Page[M]:
    """The first page of ordered rows. If they were cut at a `window_edge`, pass it as `edge`."""
    found = list(rows[: size + 1])
    if len(found) > size:
        return Page(found[:size], str(place_of(found[size - 1])))
    return Page(found, None if edge is None else str(edge), edge)


def first_of(entries: Iterable[Entry], size: int) -> Page[Entry]:
    """The first page of a stream's events, whose place is a version."""
    found = list(islice(entries, size + 1))
    return Page(found[:size], str(found[size - 1].version) if len(found) > size else None)


def window_edge(rows: QuerySet[M], column: str) -> int | None:
    """The column's lowest value in a window of the highest rows; None if it holds them all."""
    values = rows.order_by(f"-{column}").values_list(column, flat=True)
    edge: int | None = values[WINDOW:].first()
    return edge


def beyond(key: Mapping[str, object], side: Literal["lt", "gt"] = "lt") -> Q:
    """The rows that sort below or above a key, whose later columns break ties."""
    (name, value), *later = key.items()
    if not later:
        return Q((f"{name}__{side}", value))
    # The plain bound lets the database use its index. The second condition is about ties alone:
    # were it to repeat the bound, PostgreSQL would expect few rows, and read them all to sort them.
    return Q((f"{name}__{side}e", value)) & (~Q((name, value)) | beyond(dict(later), side))
