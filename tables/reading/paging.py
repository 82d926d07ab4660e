"""Pages that cost the same however many rows there are, and however far along they lie.

A page starts after a place, never at an offset. A place is the key of the last row that was read:
the values of the columns that order the list, joined by dots.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from django.core.exceptions import BadRequest, ValidationError
from django.core.validators import ProhibitNullCharactersValidator
from django.db.models import IntegerField, Model, Q, QuerySet

from ledger.chain import Entry
from ledger.store import LAST_VERSION

SIZE = 25  # The length of a page, for the lists that have no reason to choose their own.
# A filter that no index serves is tried on this many rows, and the next page searches on.
WINDOW = 2000
# With many more keys in one query, PostgreSQL scans a middling table and not its index.
_KEYS_AT_ONCE = 200

T = TypeVar("T")
M = TypeVar("M", bound=Model)


@dataclass
class Page(Generic[T]):
    rows: list[T]
    next: str | None  # The place at which the next page starts, or None if this is the last.
    searched_to: int | None = None  # Set if the page is short because its window ended there.


class Walk(NamedTuple):
    """Rows in the order of an index. For another model's rows, `pk` is the listed row's column."""

    rows: QuerySet[Any]
    pk: str = "pk"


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
    """The column's lowest value in a window of the highest rows, or None if the window has all.

    This bounds a search of rows that `page_along` cannot look up cheaply, because their primary
    key has several columns.
    """
    values = rows.order_by(f"-{column}").values_list(column, flat=True)
    edge: int | None = values[WINDOW:].first()
    return edge


def newest_first(source: QuerySet[M], column: str, before: str, size: int) -> Page[M]:
    """A page by falling `column`, which must be unique in `source` and follow an index."""
    order = [f"-{column}"]
    rows = source.filter(past(source.model, order, before)).order_by(*order)
    return take(rows, size, attrgetter(column))


def page_along(walk: Walk, wanted: QuerySet[M], before: str, size: int) -> Page[M]:
    """The page of `wanted` rows that comes after the place `before`, in the order of `walk`.

    It reads one window of keys along the index, and tries the filters of `wanted` on those rows
    only. The filters therefore need no index, but a page may be short and still have a `next`.
    """
    wanted = wanted.order_by()
    order = [str(column) for column in walk.rows.query.order_by]
    reach = WINDOW if wanted.query.has_filters() else size
    ahead = walk.rows.filter(past(walk.rows.model, order, before))
    # Of two bounds on one column, SQLite seeks to the first, so the place must come first.
    ahead.query.where.children.reverse()
    keys = list(ahead.values_list(walk.pk, *[name.lstrip("-") for name in order])[: reach + 1])
    places = {pk: key for pk, *key in keys[:reach]}
    rows = first_among(wanted, list(places), size + 1)
    if len(rows) > size:
        return Page(rows[:size], place_at(places[rows[size - 1].pk]))
    if len(keys) > reach:
        return Page(rows, place_at(keys[reach - 1][1:]))
    return Page(rows, None)


def first_among(wanted: QuerySet[M], pks: Sequence[object], count: int) -> list[M]:
    """The first `count` of these rows that are wanted, in the order given."""
    found: list[object] = []
    for start in range(0, len(pks), _KEYS_AT_ONCE):
        some = pks[start : start + _KEYS_AT_ONCE]
        matching = set(wanted.filter(pk__in=some).values_list("pk", flat=True))
        found += [pk for pk in some if pk in matching]
        if len(found) >= count:
            break
    rows = wanted.in_bulk(found[:count])
    return [rows[pk] for pk in found if pk in rows]


def place_at(key: Iterable[object]) -> str:
    return ".".join(map(str, key))


def past(model: type[Model], order: Sequence[str], place: str) -> Q:
    """The rows after `place`, which may leave out the order's later columns."""
    if not place:
        return Q()
    names = [name.lstrip("-") for name in order]
    try:
        values = {
            name: key_value(model._meta.get_field(name), part)
            for name, part in zip(names, place.split(".", len(names) - 1), strict=False)
        }
    except ValidationError as error:
        raise BadRequest("That is not a place in the list.") from error
    return beyond(values, "lt" if order[0].startswith("-") else "gt")


def beyond(key: Mapping[str, object], side: Literal["lt", "gt"] = "lt") -> Q:
    """The rows that sort below or above a key, whose later columns break ties."""
    (name, value), *later = key.items()
    if not later:
        return Q((f"{name}__{side}", value))
    # The plain bound lets the database use its index. The second condition only breaks ties. If it
    # repeated the bound, PostgreSQL would expect few rows, and would read them all to sort them.
    return Q((f"{name}__{side}e", value)) & (~Q((name, value)) | beyond(dict(later), side))


def version_before(place: str) -> int:
    """Reads the place in a list of a stream's events. Without one, the list starts at the top."""
    try:
        return min(int(str(key_value(IntegerField(), place or str(LAST_VERSION)))), LAST_VERSION)
    except ValidationError as error:
        raise BadRequest("That is not a place in the list.") from error


def key_value(field: Any, text: str) -> object:
    """Reads a column's value from an address, and refuses one that the column could not hold."""
    ProhibitNullCharactersValidator()(text)
    column = getattr(field, "target_field", field)
    value = column.to_python(text)
    if isinstance(value, int):
        column.run_validators(value)
    return value
