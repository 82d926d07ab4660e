"""List filters that take their widget and their validation from a form field."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from django import forms
from django.contrib.admin import SimpleListFilter
from django.db.models import Q, QuerySet
from django.http import HttpRequest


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
    """A filter for `?name=`. Without a lookup, it is left to the admin's `walk` to apply it."""
    members: dict[str, Any] = {"parameter_name": name, "field": field, "title": field.label}
    if lookup:
        condition = lookup if callable(lookup) else lambda value: Q((lookup, value))
        members["condition"] = staticmethod(condition)
    return type(name, (FieldFilter,), members)
