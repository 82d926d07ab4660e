"""The console's pages, newest first, whose address holds the key of the last row shown."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from django.core.exceptions import BadRequest, ValidationError
from django.core.validators import ProhibitNullCharactersValidator
from django.db.models import IntegerField, Model, Q, QuerySet

from ledger.store import LAST_VERSION
from tables.reading.paging import M, Page, beyond, take

SIZE = 25
# Asked for many more keys than this at once, PostgreSQL would rather scan a middling table.
_KEYS_AT_ONCE = 200


def newest_first(source: QuerySet[M], column: str, before: str, size: int) -> Page[M]:
    """An index must give `source` in the order of `column`, which must be unique in it."""
    order = [f"-{column}"]
    rows = source.filter(past(source.model, order, before)).order_by(*order)
    return take(rows, size, attrgetter(column))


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
