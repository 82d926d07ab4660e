"""The console's pages, newest first, whose address holds the key of the last row shown."""

from collections.abc import Sequence

from django.core.exceptions import BadRequest, ValidationError
from django.db.models import Model, Q, QuerySet

from tables.reading.paging import M, Page, beyond, take, window_edge

SIZE = 25


def newest_first(
    source: QuerySet[M], key: Sequence[str], before: str, wanted: Q | None = None, size: int = SIZE
) -> Page[M]:
    """An index must give `source` in the order of the key's first column.

    `wanted` needs none: it is tried on one window of rows, and the next page searches on.
    """
    source = source.filter(_below(source.model, key, before)).order_by(*[f"-{k}" for k in key])
    edge = window_edge(source, key[0]) if wanted else None
    if edge is not None:
        source = source.filter(**{f"{key[0]}__gte": edge})
    found = source.filter(wanted or Q())
    return take(found, size, lambda row: ".".join(str(getattr(row, k)) for k in key), edge)


def _below(model: type[Model], key: Sequence[str], before: str) -> Q:
    """`before` holds the values of the key, or of its first columns."""
    if not before:
        return Q()
    try:
        values = {
            name: model._meta.get_field(name).clean(part, None)  # type: ignore[union-attr]
            for name, part in zip(key, before.split("."), strict=False)
        }
    except ValidationError as error:
        raise BadRequest("That is not a place in the list.") from error
    return beyond(values)
