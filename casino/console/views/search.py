from django.http import HttpResponse
from django.shortcuts import redirect

from casino.console.forms.filters import SearchFilter
from casino.console.queries.search import search
from casino.console.site import ConsoleRequest, show


def results(request: ConsoleRequest) -> HttpResponse:
    """Goes straight to the page when only one thing can be meant."""
    form = SearchFilter(request.GET)
    matches = search(form.cleaned_data["q"]) if form.is_valid() else []
    meant = [match for match in matches if match.exact] or matches
    if len(meant) == 1:
        return redirect(meant[0].address)
    return show(request, "search", "Search", form=form, matches=matches)
