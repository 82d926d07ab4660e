from typing import Any

from django import forms
from django.contrib import admin

from casino.console.admin.base import ConsoleAdmin, by
from casino.console.forms.fields import MomentField, PlayerField
from casino.console.forms.filters import require_in_order
from casino.console.models import Look
from casino.console.site import site
from casino.console.templatetags.console import isolated, person
from casino.console.times import moment_text
from tables.reading.paging import Walk


@admin.register(Look, site=site)
class LookAdmin(ConsoleAdmin):
    list_before_template = "console/looks.html"
    list_display = ["when", "who", "what", "whose", "which"]
    list_display_links = None
    list_select_related = ["member", "player"]
    list_filter = [
        by("member", PlayerField(label="Member of staff")),
        by("player", PlayerField(label="Player")),
        by(
            "what",
            forms.ChoiceField(label="What", choices=[("", "Any"), *Look.What.choices]),
            "what",
        ),
        by("since", MomentField("From"), "at__gte"),
        by("until", MomentField("To", through=True), "at__lte"),
    ]
    ordering = ["-id"]

    def get_urls(self) -> list[Any]:
        """A row has no page of its own, because the list shows all of it."""
        return [url for url in super().get_urls() if url.name != self._url_name("change")]

    def walk(self, chosen: dict[str, Any]) -> Walk:
        require_in_order(chosen["since"], chosen["until"])
        people = {name: chosen[name] for name in ("member", "player") if chosen[name]}
        return Walk(Look.objects.filter(**people).order_by(*self.ordering))

    def when(self, row: Look) -> str:
        return moment_text(row.at)

    def who(self, row: Look) -> str:
        return isolated(row.member)

    @admin.display(description="Player")
    def whose(self, row: Look) -> str:
        return person(row.player.pk, {row.player.pk: row.player.username}) if row.player else ""

    def which(self, row: Look) -> str:
        return row.subject
