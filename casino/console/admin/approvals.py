from collections.abc import Collection
from typing import Any

from django.contrib import admin
from django.http import HttpResponse
from django.urls import reverse
from django.utils.html import format_html
from unfold.enums import ActionVariant

from casino.console.access.rights import ADJUST_BALANCES
from casino.console.admin.base import ConsoleAdmin, action
from casino.console.forms.players import Decide
from casino.console.models import AdjustmentRequest
from casino.console.site import ConsoleRequest, site
from casino.console.templatetags.console import isolated, person, tags, toned
from casino.console.times import moment_text

_TONES = {"waiting": "warning", "approved": "win", "refused": "alarm"}


@admin.register(AdjustmentRequest, site=site)
class ApprovalAdmin(ConsoleAdmin):
    list_display = ["__str__", "asked", "wallet", "chips", "asked_by", "status", "decided_by"]
    readonly_fields = [*list_display[1:5], "reason", "for_round", "status", "decided_by", "note"]
    list_select_related = ["actor", "player", "decider"]
    list_filter = ["state"]
    list_filter_submit = False
    ordering = ["-id"]
    actions_detail = ["approve", "refuse"]

    def asked(self, row: AdjustmentRequest) -> str:
        return moment_text(row.at)

    def wallet(self, row: AdjustmentRequest) -> str:
        return person(row.player_id, {row.player_id: str(row.player)})

    def chips(self, row: AdjustmentRequest) -> str:
        return toned(row.amount)

    def asked_by(self, row: AdjustmentRequest) -> str:
        return isolated(row.actor)

    def for_round(self, row: AdjustmentRequest) -> str:
        address = row.round and reverse("admin:tables_round_change", args=[row.round])
        return format_html('<a href="{}">{}</a>', address, row.round) if address else "none"

    def status(self, row: AdjustmentRequest) -> str:
        return tags({row.state: _TONES[row.state]})

    def decided_by(self, row: AdjustmentRequest) -> str:
        if row.decided_at is None:
            return "no one yet"
        return format_html("{}, {}", isolated(row.decider), moment_text(row.decided_at))

    @admin.display(description="Their reason")
    def note(self, row: AdjustmentRequest) -> str:
        return row.decider_reason or "none"

    def hidden_actions(self, request: ConsoleRequest, row: Any) -> Collection[str]:
        if row is None or row.decided_at or row.player == request.user:
            return self.actions_detail
        return ["approve"] if row.actor == request.user else []

    @action(description="Approve", permissions=[ADJUST_BALANCES], variant=ActionVariant.PRIMARY)
    def approve(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Decide, approved=True)

    @action(description="Refuse", permissions=[ADJUST_BALANCES])
    def refuse(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, Decide, approved=False)
