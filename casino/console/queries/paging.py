"""The console's pages, newest first, whose address holds the key of the last row shown."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from django.core.exceptions import BadRequest, ValidationError
from django.core.validators import ProhibitNullCharactersValidator
from django.db.models import IntegerField, Model, Q, QuerySet

from ledger.store import LAST_VERSION
from tables.reading import paging
from tables.reading.paging import M, Page, beyond, take

SIZE = 25
# Asked for many more keys than this at once, PostgreSQL would rather scan a middling table.
_KEYS_AT_ONCE = 200


def newest_first(source: QuerySet[M], column: str, before: str, size: int) -> Page[M]:
    """An index must give `source` in the order of `column`, which must be unique in it."""
    order = [f"-{column}"]
    rows = source.filter(past(source.model, order, before)).order_by(*order)
    return take(rows, size, attrgetter(column))


class Walk(NamedTuple):
    """Rows in an index's order. They may be another model's, if `pk` names the listed row."""

    rows: QuerySet[Any]
    pk: str = "pk"


def page_along(walk: Walk, wanted: QuerySet[M], before: str, size: int) -> Page[M]:
    """Reads keys along the index from `before`, and tries `wanted` on those rows only."""
    wanted = wanted.order_by()
    order = [str(column) for column in walk.rows.query.order_by]
    reach = paging.WINDOW if wanted.query.has_filters() else size
    ahead = walk.rows.filter(past(walk.rows.model, order, before))
    # Of two bounds on one column, SQLite seeks to the first, so the place must come first.
    ahead.query.where.children.reverse()
    keys = list(ahead.values_list(walk.pk, *[name.lstrip("-") for name in order])[: reach + 1])
    places = {pk: key for pk, *key in keys[:reach]}
    rows = first_among(wanted, list(places), size + 1)
    if len(rows) > size:
        return Page(rows[:size], ".".join(map(str, places[rows[size - 1].pk])))
    if len(keys) > reach:
        return Page(rows, ".".join(map(str, keys[reach - 1][1:])))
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


def past(model: type[Model], order: Sequence[str], place: str) -> Q:
    """The rows after `place`, which holds values of the order's columns, or of its first ones."""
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
