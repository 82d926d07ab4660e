"""A list that costs the same however large its table is, and however far back one pages.

The admin's own list counts its rows, and Unfold's InfinitePaginator still skips to an offset. This
one reads primary keys along an index, from the last row shown. It then tries the filters and the
search on those rows only, so they need no index of their own.
"""

from typing import Any, NamedTuple

from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest

from casino.console.admin.filters import FieldFilter
from casino.console.queries.paging import first_among, past
from tables.reading import paging


class Walk(NamedTuple):
    """Rows in an index's order. They may be another model's, if `pk` names the listed row."""

    rows: QuerySet[Any]
    pk: str = "pk"


class IndexedChangeList(ChangeList):
    model_admin: Any
    formset = None  # No row is ever edited in the list.

    def __init__(self, request: HttpRequest, *arguments: Any) -> None:
        # The place is taken out of the query, so that a new filter or search starts from the top.
        request.GET = query = request.GET.copy()  # type: ignore[assignment]
        self.before = query.pop("before", [""])[-1]
        super().__init__(request, *arguments)
        self.title = str(self.opts.verbose_name_plural).capitalize()

    def get_filters(self, request: HttpRequest) -> Any:
        """Drops undeclared lookups, with which `?password__startswith=` would read a hash."""
        filters, has_filters, _, duplicates, _ = super().get_filters(request)
        active = any(any(each.used_parameters.values()) for each in filters)
        return filters, has_filters, {}, duplicates, active

    def get_results(self, request: HttpRequest) -> None:
        self.fields = [each for each in self.filter_specs if isinstance(each, FieldFilter)]
        self.problems = [f"{each.title}: {e}" for each in self.fields for e in each.bound.errors]
        self.chosen = {each.parameter_name: each.chosen for each in self.fields}
        self.page: paging.Page[Any] = paging.Page([], None)
        try:
            if not self.problems:
                self.page = self._page(self.model_admin.walk(self.chosen | {"q": self.query}))
        except ValidationError as error:
            self.problems = error.messages
        self.page.rows = self.model_admin.sift(self.page.rows, self.chosen)
        self.model_admin.complete(self.page.rows)
        self.result_list = self.page.rows
        self.result_count = self.full_result_count = len(self.page.rows)
        self.show_admin_actions, self.can_show_all, self.multi_page = True, False, False

    def _page(self, walk: Walk) -> paging.Page[Any]:
        size, wanted = self.list_per_page, self.queryset.order_by()
        order = [str(column) for column in walk.rows.query.order_by]
        reach = paging.WINDOW if wanted.query.has_filters() else size
        ahead = walk.rows.filter(past(walk.rows.model, order, self.before))
        # Of two bounds on one column, SQLite seeks to the first, so the place must come first.
        ahead.query.where.children.reverse()
        keys = list(ahead.values_list(walk.pk, *[name.lstrip("-") for name in order])[: reach + 1])
        places = {pk: key for pk, *key in keys[:reach]}
        rows = first_among(wanted, list(places), size + 1)
        if len(rows) > size:
            return paging.Page(rows[:size], ".".join(map(str, places[rows[size - 1].pk])))
        if len(keys) > reach:
            return paging.Page(rows, ".".join(map(str, keys[reach - 1][1:])))
        return paging.Page(rows, None)

    @property
    def searches_on(self) -> bool:
        """Whether the page is short only because the filters were tried on too few rows."""
        return bool(self.page.next) and self.result_count < self.list_per_page

    def url_for_result(self, result: Any) -> str:
        return self.model_admin.address(result.pk)  # type: ignore[no-any-return]
