"""A list that costs the same however large its table is, and however far back one pages.

The admin's own list counts its rows, and Unfold's InfinitePaginator still skips to an offset. This
one reads primary keys along an index, from the last row shown. It then tries the filters and the
search on those rows only, so they need no index of their own.
"""

from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from casino.console.admin.filters import FieldFilter
from casino.console.queries.paging import page_along
from tables.reading import paging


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
                walk = self.model_admin.walk(self.chosen | {"q": self.query})
                self.page = page_along(walk, self.queryset, self.before, self.list_per_page)
        except ValidationError as error:
            self.problems = error.messages
        self.page.rows = self.model_admin.sift(self.page.rows, self.chosen)
        self.model_admin.complete(self.page.rows)
        self.result_list = self.page.rows
        self.result_count = self.full_result_count = len(self.page.rows)
        self.show_admin_actions, self.can_show_all, self.multi_page = True, False, False

    @property
    def searches_on(self) -> bool:
        """Whether the page is short only because the filters were tried on too few rows."""
        return bool(self.page.next) and self.result_count < self.list_per_page

    def url_for_result(self, result: Any) -> str:
        return self.model_admin.address(result.pk)  # type: ignore[no-any-return]
