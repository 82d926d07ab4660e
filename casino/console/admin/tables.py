from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from unfold.enums import ActionVariant

from casino.accounts.views.base import posted
from casino.console.access import looks
from casino.console.access.rights import RUN_FLOOR
from casino.console.admin.base import ConsoleAdmin, action, by
from casino.console.admin.rounds import latest_rounds
from casino.console.forms.actions import act
from casino.console.forms.filters import MomentFilter
from casino.console.forms.floor import ChangeGame, Close, OpenTable, Pause
from casino.console.queries import floor, significant
from casino.console.queries.stored import Stored, of_table
from casino.console.site import ConsoleRequest, site
from casino.console.templatetags.console import grouped, person, room_link, round_id, tags
from casino.console.times import moment_text
from ledger import store
from tables.models import Table
from tables.reading.paging import Walk
from tables.reading.stored_rounds import entries_up_to, steps_of
from tables.streams.table import table_stream

_KINDS = [
    ("", "Shared tables"),
    ("running", "Clocks running"),
    ("all", "All tables"),
]


@admin.register(Table, site=site)
class TableAdmin(ConsoleAdmin):
    change_form_template = "console/table.html"
    list_before_template = "console/tables.html"
    list_display = ["table", "game", "open_to", "now", "round", "spots_with_a_bet", "due"]
    list_select_related = ["owner"]
    list_filter = [by("show", forms.ChoiceField(label="Show", choices=_KINDS))]
    search_fields = ["id", "game"]
    search_help_text = "A table or a game"
    actions_list = ["pause_casino", "resume_casino", "open"]
    actions_detail = ["change_game", "pause", "resume", "close", "reopen"]

    def walk(self, chosen: dict[str, Any]) -> Walk:
        if chosen["show"] == "running":
            return Walk(Table.objects.filter(deadline__isnull=False).order_by("deadline", "id"))
        tables, shared = Table.objects.order_by("id"), Table.objects.shared().order_by("id")
        if (
            (id := chosen["q"].strip().lower())
            and tables.filter(id=id)
            and not shared.filter(id=id)
        ):
            return Walk(tables.filter(id=id))
        return Walk(tables if chosen["show"] else shared)

    def changelist_view(self, request: HttpRequest) -> Any:
        return super().changelist_view(request, {"paused": floor.is_paused(), "kinds": _KINDS})

    def table(self, row: Table) -> str:
        return row.id

    def open_to(self, row: Table) -> str:
        if row.book:
            return room_link(row.book)
        return person(row.owner.pk, {row.owner.pk: str(row.owner)}) if row.owner else "everyone"

    def now(self, row: Table) -> str:
        table = row.current
        return tags({"closed": ""} if table.closed else {table.phase: table.phase})

    def round(self, row: Table) -> str:
        address = reverse("admin:tables_round_change", args=[round_id(row.current)])
        return format_html('<a href="{}">{}</a>', address, grouped(row.current.round))

    def spots_with_a_bet(self, row: Table) -> str:
        return f"{len(row.current.spots)} of {row.current.spot_count}"

    @admin.display(description="Deadline")
    def due(self, row: Table) -> str:
        if row.deadline is None:
            return ""
        overdue = {"overdue": "alarm"} if row.deadline < floor.overdue_before() else {}
        return format_html("{} {}", moment_text(row.deadline), tags(overdue))

    def change_view(self, request: HttpRequest, object_id: str) -> Any:
        if "seen" in request.GET and request.GET["seen"] == str(self.found(request).version):
            return HttpResponse(status=204)  # Nothing has changed since the page last polled.
        return super().change_view(request, object_id)

    def details(self, request: ConsoleRequest, row: Table) -> dict[str, Any]:
        """The table as it stands, or as it stood at the moment asked for."""
        looks.at_table(request.user, row.id)
        form, shown, stream = MomentFilter(request.GET), row.current, table_stream(row.id)
        moment = form.cleaned_data["at"] if form.is_valid() else None
        if moment is not None:
            if entries := entries_up_to(row.id, store.version_at(stream, moment)):
                shown = steps_of(row.id, entries)[-1].table
            else:
                form.add_error("at", "The table had not opened yet.")
                moment = None
        return {
            "row": row,
            "paused": floor.is_paused(),
            "table": shown,
            "ranks": floor.ranks_left(shown.shoe),
            "cards_left": sum(shown.shoe),
            "form": form,
            "moment": moment,
            "rounds": latest_rounds(request, table=row.id),
            "summaries": significant.latest_actions_on(stream),
        }

    def stored(self, request: ConsoleRequest, id: str) -> Stored | None:
        looks.at_table(request.user, id)
        return of_table(id)

    def hidden_actions(self, request: ConsoleRequest, row: Table | None) -> Collection[str]:
        if row is None:
            return ["pause_casino" if floor.is_paused() else "resume_casino"]
        if row.book:
            return self.actions_detail  # A room's table takes orders only from its room.
        needless = "pause" if "table" in row.current.paused_by else "resume"
        if row.owner_id:
            return [needless, "change_game", "close", "reopen"]
        return [needless, "close" if row.closed else "reopen"]

    # No table's name starts with an underscore, so these addresses cannot clash with a table's.
    @action(
        description="Open a table",
        permissions=[RUN_FLOOR],
        url_path="_new",
        variant=ActionVariant.PRIMARY,
    )
    def open(self, request: ConsoleRequest) -> HttpResponse:
        return act(request, OpenTable(posted(request)), self.address())

    @action(description="Pause the casino", permissions=[RUN_FLOOR], url_path="_pause")
    def pause_casino(self, request: ConsoleRequest) -> HttpResponse:
        return act(request, Pause(posted(request), None, paused=True), reverse("admin:index"))

    @action(description="Resume the casino", permissions=[RUN_FLOOR], url_path="_resume")
    def resume_casino(self, request: ConsoleRequest) -> HttpResponse:
        return act(request, Pause(posted(request), None, paused=False), reverse("admin:index"))

    @action(description="Change the game", permissions=[RUN_FLOOR], url_path="game")
    def change_game(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, ChangeGame)

    @action(description="Pause", permissions=[RUN_FLOOR])
    def pause(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Pause, paused=True)

    @action(description="Resume", permissions=[RUN_FLOOR], variant=ActionVariant.PRIMARY)
    def resume(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Pause, paused=False)

    @action(description="Close", permissions=[RUN_FLOOR])
    def close(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Close, closed=True)

    @action(description="Reopen", permissions=[RUN_FLOOR], variant=ActionVariant.PRIMARY)
    def reopen(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Close, closed=False)
