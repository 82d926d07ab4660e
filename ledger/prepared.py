"""Querysets that are compiled once, for the few small reads that nearly every request makes.

    @prepared
    def _name(player: Argument) -> Query:
        return Player.objects.filter(pk=player).values_list("username")

    [(name,)] = _name(12)

Django takes far longer to build and compile such a query than the database takes to answer it.
"""

from collections.abc import Callable
from functools import cache
from inspect import signature
from typing import Any, TypeAlias

from django.db import connections
from django.db.models import Expression, Field, QuerySet

Query: TypeAlias = QuerySet[Any, Any]
# A query's argument is a string or an integer, which reaches the database unconverted.
Argument: TypeAlias = Any


class _Slot(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared(build: Callable[..., Query]) -> Callable[..., list[Any]]:
    """Turns a function that builds a queryset into one that returns the queryset's rows.

    The rows are tuples for a `values_list`, and otherwise models.

    `build` runs only once, so all that varies, such as the time, must be an argument. Its queryset
    may not use `select_related`, or select a JSON field.
    """

    @cache
    def compiled() -> tuple[Any, str, tuple[Any, ...], Any]:
        slots = map(_Slot, range(len(signature(build).parameters)))
        compiler: Any = build(*slots).query.get_compiler("default")
        statement, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        return compiler, statement, parameters, converters

    def read(*arguments: str | int) -> list[Any]:
        from ledger import sql  # Imported late: `sql` imports the models, which import this module.

        compiler, statement, parameters, converters = compiled()
        values = [arguments[p.position] if isinstance(p, _Slot) else p for p in parameters]
        # Django makes both of these checks before a query of its own.
        database = connections["default"]
        database.validate_no_broken_transaction()
        database.close_if_health_check_failed()
        rows = compiler.apply_converters(sql.fetch(statement, values), converters)
        if not compiler.query.default_cols:
            return list(map(tuple, rows))
        names = [column.target.attname for column, *_ in compiler.select]
        return [compiler.query.model.from_db("default", names, row) for row in rows]

    return read
