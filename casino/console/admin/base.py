"""What the console's admins share: they are read-only, and every change is a recorded action.

Django's own list counts its rows, and Unfold's InfinitePaginator skips to an offset, so both slow
down as a table grows. `IndexedChangeList` pages with `paging.page_along` instead.
"""

from collections.abc import Callable, Collection, Sequence
from copy import deepcopy
from typing import Any, cast

from django import forms
from django.contrib.admin import ShowFacets, SimpleListFilter
from django.contrib.admin.checks import ModelAdminChecks
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from unfold import admin, decorators

from casino.accounts.views.base import posted
from casino.console.forms.actions import Action, act, ask
from casino.console.queries.stored import Stored
from casino.console.site import ConsoleRequest, guarded
from casino.console.views.errors import cell_or_tag, page_or_stored
from tables.live.lanes import Lane, posts_in_lane
from tables.reading import paging
from tables.reading.paging import SIZE, Walk, key_value, page_along


class FieldFilter(SimpleListFilter):
    template = "console/parts/list_filter.html"
    parameter_name: str
    field: forms.Field

    def __init__(self, request: HttpRequest, *arguments: Any) -> None:
        super().__init__(request, *arguments)
        form = forms.Form(request.GET)
        form.fields[self.parameter_name] = field = deepcopy(self.field)
        field.required, field.label = False, self.title
        self.bound = form[self.parameter_name]
        value = form.cleaned_data[self.parameter_name] if form.is_valid() else None
        self.chosen: Any = None if value is False or value == "" else value
        others = request.GET.copy()
        others.pop(self.parameter_name, None)
        self.removed = f"?{others.urlencode()}"

    @property
    def summary(self) -> str:
        if self.chosen is True:
            return str(self.title)
        typed = self.bound.data.replace("T", " ") if isinstance(self.chosen, int) else self.chosen
        return f"{self.title}: {typed}"

    def has_output(self) -> bool:
        return True

    def lookups(self, request: HttpRequest, model_admin: Any) -> None:
        return None

    def choices(self, changelist: Any) -> Any:
        return ()

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset if self.chosen is None else queryset.filter(self.condition(self.chosen))

    @staticmethod
    def condition(value: Any) -> Q:
        return Q()


def by(name: str, field: forms.Field, lookup: str | Callable[[Any], Q] = "") -> type[FieldFilter]:
    """Makes a filter for `?name=`. If it has no lookup, the admin's `walk` must apply it."""
    members: dict[str, Any] = {"parameter_name": name, "field": field, "title": field.label}
    if lookup:
        condition = lookup if callable(lookup) else lambda value: Q((lookup, value))
        members["condition"] = staticmethod(condition)
    return type(name, (FieldFilter,), members)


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
        """Drops undeclared lookups, or `?password__startswith=` could reveal a password's hash."""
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


# Unfold's annotations say that its lists of actions are empty and its decorator is not callable.
ModelAdmin: Any = admin.ModelAdmin
action = cast(Callable[..., Callable[[Callable[..., Any]], Any]], decorators.action)


class ConsoleAdmin(ModelAdmin):  # type: ignore[misc]
    change_list_template = "console/list.html"
    change_form_template = "console/detail.html"
    row_path = "<slug:object_id>/"
    list_per_page = SIZE
    list_filter_submit = True
    preserve_filters = False
    # These features are off, because each would count or sort a whole table.
    list_disable_select_all = True
    show_facets = ShowFacets.NEVER
    sortable_by = ()
    # Unfold's own checks look permissions up in the database, which may not be migrated yet.
    checks_class = ModelAdminChecks
    # An action that is slow to perform names the lane that it runs in here.
    lanes: dict[str, Lane] = {}

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for column in vars(type(self)).keys() & set(self.list_display):
            setattr(self, column, cell_or_tag(getattr(self, column)))

    def walk(self, chosen: dict[str, Any]) -> Walk:
        """The index that the list follows, given the filters' values and the search as `q`."""
        return Walk(self.model.objects.order_by(*self.ordering))

    def sift(self, rows: list[Any], chosen: dict[str, Any]) -> list[Any]:
        """Applies to a page's rows any part of a filter that SQL cannot express."""
        return rows

    def complete(self, rows: Sequence[Any]) -> None:
        """Fetches what the columns need for a whole page of rows at once."""

    def details(self, request: ConsoleRequest, row: Any) -> dict[str, Any]:
        """What one row's page shows."""
        return {}

    def stored(self, request: ConsoleRequest, id: str) -> Stored | None:
        """What to show if the row's page cannot be made. None if there is no such row."""
        return None

    def hidden_actions(self, request: ConsoleRequest, row: Any) -> Collection[str]:
        """The actions that make no sense just now. `row` is None on the list."""
        return ()

    def found(self, request: HttpRequest) -> Any:
        """Finds the row that the address names.

        Django's own lookup unquotes the id, and so would read `vip_25` as `vip%`.
        """
        id = request.resolver_match.kwargs["object_id"]  # type: ignore[union-attr]
        try:
            return get_object_or_404(self.get_queryset(request), pk=key_value(self.opts.pk, id))
        except ValidationError as error:
            raise Http404 from error

    def address(self, id: object = None) -> str:
        """The page of the row `id`, or the list."""
        page, arguments = ("changelist", []) if id is None else ("change", [id])
        return reverse(f"admin:{self._url_name(page)}", args=arguments)

    def act_on_row(
        self, request: ConsoleRequest, form: Callable[..., Action], **options: Any
    ) -> HttpResponse:
        """Asks for or performs an action on the row, and then goes back to the row's page."""
        row = self.found(request)
        return act(request, form(posted(request), row, **options), self.address(row.pk))

    def make_row(self, request: ConsoleRequest, form: Action) -> HttpResponse:
        """Asks for or performs an action that returns a new row's id, and then opens that row."""
        if made := form.attempt(request.user):
            return redirect(self.address(made))
        return ask(request, form, self.address())

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission

    def get_urls(self) -> list[URLPattern]:
        """The list, the actions and a row's page. There is no address to add, edit or delete."""
        unused = {None, *map(self._url_name, ("add", "change", "delete", "history"))}
        urls = [url for url in super().get_urls() if url.name not in unused]
        urls.append(path(self.row_path, self._row_page, name=self._url_name("change")))
        lanes = {self._url_name(action): lane for action, lane in self.lanes.items()}
        for url in urls:
            view = guarded(url.callback, f"{self.opts.app_label}.view_{self.opts.model_name}")
            url.callback = posts_in_lane(lanes[url.name], view) if url.name in lanes else view
        return urls

    def get_changelist(self, request: HttpRequest, **options: Any) -> type[IndexedChangeList]:
        return IndexedChangeList

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return True  # The list ignores every parameter that none of its filters asks for.

    def get_object(self, request: HttpRequest, object_id: str, from_field: None = None) -> Any:
        return self.found(request)

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.get_readonly_fields(request, obj)

    def render_change_form(
        self, request: ConsoleRequest, context: dict[str, Any], **options: Any
    ) -> Any:
        row = options["obj"]
        context |= {"title": str(row), "subtitle": None} | self.details(request, row)
        return super().render_change_form(request, context, **options)

    def get_actions_list(self, request: ConsoleRequest) -> list[Any]:
        return self._offered(super().get_actions_list(request), request, None)

    def get_actions_detail(self, request: ConsoleRequest, object_id: str) -> list[Any]:
        actions = super().get_actions_detail(request, object_id)
        return self._offered(actions, request, self.found(request))

    def _row_page(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return page_or_stored(
            request,
            f"{self.opts.verbose_name.capitalize()} {object_id}",
            lambda: self.change_view(request, object_id),
            lambda: self.stored(request, object_id),
        )

    def _offered(self, actions: list[Any], request: ConsoleRequest, row: Any) -> list[Any]:
        hidden = self.hidden_actions(request, row)
        return [action for action in actions if action.method.__name__ not in hidden]

    def _url_name(self, page: str) -> str:
        return f"{self.opts.app_label}_{self.opts.model_name}_{page}"
