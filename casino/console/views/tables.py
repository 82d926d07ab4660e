from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from casino.console.forms.filters import Filter, MomentFilter
from casino.console.forms.floor import ChangeGame, OpenTable, Pause
from casino.console.queries import floor, round_lists, shoes, significant
from casino.console.queries.event_summaries import names_in
from casino.console.queries.paging import SIZE
from casino.console.site import ConsoleRequest, show
from casino.console.views.acting import act, sent
from ledger import store
from tables.models import Table
from tables.reading import lobby
from tables.reading.stored_rounds import entries_up_to, steps_of
from tables.streams.table import table_stream

RECENT = 10


def listing(request: ConsoleRequest) -> HttpResponse:
    form = Filter(request.GET)
    return show(
        request,
        "tables",
        "Tables",
        page=lobby.shared_tables(form.cleaned_data["before"] if form.is_valid() else "", SIZE),
        running=floor.running_tables(),
        paused=floor.is_paused(),
        overdue_before=floor.overdue_before(),
    )


def one(request: ConsoleRequest, id: str) -> HttpResponse:
    """Shows a table as it stands, or as it stood at the moment asked for."""
    row = get_object_or_404(Table.objects.select_related("owner"), id=id)
    if request.GET.get("seen") == str(row.version):
        return HttpResponse(status=204)  # Nothing has changed since the page last polled.
    form, shown = MomentFilter(request.GET), row.current
    moment = form.cleaned_data["at"] if form.is_valid() else None
    if moment is not None:
        entries = entries_up_to(id, store.version_at(table_stream(id), moment))
        if entries:
            shown = steps_of(id, entries)[-1].table
        else:
            form.add_error("at", "The table had not opened yet.")
            moment = None
    actions = significant.latest_actions_on(table_stream(id))
    return show(
        request,
        "table",
        f"Table {id}",
        row=row,
        paused="table" in row.current.paused_by,
        table=shown,
        ranks=shoes.ranks_left(shown.shoe),
        cards_left=sum(shown.shoe),
        form=form,
        moment=moment,
        rounds=round_lists.find(round_lists.Criteria(table=id), size=RECENT).rows,
        summaries=actions,
        names=names_in(actions),
    )


def shoe_list(request: ConsoleRequest, id: str) -> HttpResponse:
    row, form = get_object_or_404(Table, id=id), Filter(request.GET)
    page = shoes.shoes_of(id, form.cleaned_data["before"]) if form.is_valid() else None
    return show(request, "shoes", f"Shoes at {id}", row=row, page=page)


def open_table(request: ConsoleRequest) -> HttpResponse:
    return act(request, OpenTable(sent(request)), reverse("admin:tables"))


def change_game(request: ConsoleRequest, id: str) -> HttpResponse:
    form = ChangeGame(sent(request), get_object_or_404(Table, id=id).current)
    return act(request, form, reverse("admin:table", args=[id]))


def pause(request: ConsoleRequest, id: str, paused: bool) -> HttpResponse:
    form = Pause(sent(request), paused, get_object_or_404(Table, id=id).id)
    return act(request, form, reverse("admin:table", args=[id]))


def pause_casino(request: ConsoleRequest, paused: bool) -> HttpResponse:
    return act(request, Pause(sent(request), paused), reverse("admin:index"))
