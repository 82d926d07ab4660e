"""Pages, newest first, that cost the same however many rows there are and however far back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core.exceptions import BadRequest, ValidationError
from django.db.models import Model, Q, QuerySet

SIZE = 25
WINDOW = 2000

T = TypeVar("T")
M = TypeVar("M", bound=Model)


@dataclass
class Page(Generic[T]):
    rows: list[T]
    older: str | None  # Where the next page starts.
    searching: bool = False  # True if the search paused at its limit, so older rows may match.


def newest_first(
    source: QuerySet[M], key: Sequence[str], before: str, wanted: Q | None = None, size: int = SIZE
) -> Page[M]:
    """An index must give `source` in the order of the key's first column.

    `wanted` needs none: it is tried on one window of rows, and the next page searches on.
    """
    source = source.filter(_below(source.model, key, before)).order_by(*[f"-{k}" for k in key])
    edge = None
    if wanted:
        firsts = source.order_by(f"-{key[0]}").values_list(key[0], flat=True)
        edge = next(iter(firsts[WINDOW : WINDOW + 1]), None)
        source = source.filter(wanted, **({} if edge is None else {f"{key[0]}__gte": edge}))
    rows = list(source[: size + 1])
    if len(rows) > size:
        return Page(rows[:size], ".".join([str(getattr(rows[size - 1], k)) for k in key]))
    return Page(rows, None) if edge is None else Page(rows, str(edge), searching=True)


def _below(model: type[Model], key: Sequence[str], before: str) -> Q:
    """`before` holds the values of the key, or of its first columns."""
    if not before:
        return Q()
    try:
        values: list[tuple[str, Any]] = [
            (name, model._meta.get_field(name).clean(part, None))  # type: ignore[union-attr]
            for name, part in zip(key, before.split("."), strict=False)
        ]
    except ValidationError as error:
        raise BadRequest("That is not a place in the list.") from error
    lower = Q()
    for position, (name, value) in enumerate(values):
        lower |= Q(*values[:position], (f"{name}__lt", value))
    return lower & Q((f"{key[0]}__lte", values[0][1]))
