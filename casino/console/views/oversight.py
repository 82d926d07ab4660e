from django.http import HttpResponse

from casino.console.access import looks
from casino.console.forms.filters import EventFilter, SignificantFilter
from casino.console.queries import ledger, significant
from casino.console.site import ConsoleRequest, show


def significant_events(request: ConsoleRequest) -> HttpResponse:
    form, page = SignificantFilter(request.GET), None
    if form.is_valid():
        given = {name: value for name, value in form.cleaned_data.items() if value is not None}
        page = significant.newest_events(**given)
    return show(request, "significant", "Significant events", form=form, page=page)


def events(request: ConsoleRequest) -> HttpResponse:
    query = request.GET.copy()
    query["stream"] = query.get("stream", "").strip().lower() or ledger.latest_stream()
    form, page = EventFilter(query), None
    if form.is_valid():
        data = form.cleaned_data
        page = ledger.events_of(data["stream"], data["before"], data["type"].lower())
        if page.rows:
            looks.at_stream(request.user, data["stream"])
    return show(request, "events", "Ledger", form=form, page=page, streams=ledger.main_streams())
