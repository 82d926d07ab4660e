"""The pages on which staff see a season's table, and end the season."""

from collections.abc import Collection
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.http import HttpResponse

from casino.console.access.rights import RUN_FLOOR
from casino.console.admin.base import ConsoleAdmin, action
from casino.console.forms.actions import Action
from casino.console.models import LogEntry
from casino.console.site import ConsoleRequest, site
from casino.console.times import moment_text
from casino.website.rooms.seasons import LINES_ON_A_PAGE
from ledger import clock
from ledger.models import Player
from ledger.refusals import RefusedError, already
from tables.models import Room, Season
from tables.reading.paging import SIZE, Walk, page_along
from tables.rooms import seasons
from tables.writing.unit import unit_of_work


class EndSeason(Action):
    button, grave, template = "End the season", True, "end_season"
    stale_notice = "Another of its tournaments ended after you opened the form."

    def __init__(self, data: Any, season: Season) -> None:
        self.table, self.title = seasons.table_of(season), f"End {season}"
        self.to_come = season.rooms.filter(ended_at=None).order_by("starts_at")
        super().__init__(data)

    def revision(self) -> int:
        return len(self.table.rooms)

    def perform(self, actor: Player, reason: str) -> str:
        """Ends the season with the tournaments that the form showed, even if another ends now."""
        season, rooms = self.table.season, self.table.rooms
        with unit_of_work() as work:
            work.expect(self.revision_seen, self.revision())
            unended = Season.objects.filter(pk=season.pk, ended_at=None)
            if not unended.update(ended_at=clock.now(), final_rooms=rooms):
                raise RefusedError(already("That season has ended already."))
            data = {"name": season.name, "winners": [line["player"] for line in self.table.leaders]}
            kind = LogEntry.Kind.SEASON_ENDED
            LogEntry.objects.create(kind=kind, actor=actor, reason=reason, data=data)
        return f"You ended {season}."


@admin.register(Season, site=site)
class SeasonAdmin(ConsoleAdmin):
    change_form_template = "console/season.html"
    row_path = "<str:object_id>/"
    list_display = ["name", "made", "ended"]
    readonly_fields = list_display[1:]
    ordering = ["-created_at", "-name"]
    actions_detail = ["end"]

    def made(self, row: Season) -> str:
        return moment_text(row.created_at)

    def ended(self, row: Season) -> str:
        return moment_text(row.ended_at) if row.ended_at else "not yet"

    def details(self, request: ConsoleRequest, row: Season) -> dict[str, Any]:
        table, walk = seasons.table_of(row), Walk(row.rooms.order_by("-starts_at", "-id"))
        before = request.GET.get("before", "")
        return {
            "table": table,
            "lines": Paginator(table.standings, LINES_ON_A_PAGE).get_page(request.GET.get("page")),
            "page": page_along(walk, Room.objects.defer("state"), before, SIZE),
        }

    def hidden_actions(self, request: ConsoleRequest, row: Season | None) -> Collection[str]:
        return self.actions_detail if row and row.ended_at else ()

    @action(description="End the season", permissions=[RUN_FLOOR])
    def end(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, EndSeason)
