from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpResponse

from casino.console.access.rights import MANAGE_STAFF
from casino.console.admin.base import ConsoleAdmin, action
from casino.console.forms.actions import Action
from casino.console.site import ConsoleRequest, site
from casino.console.templatetags.console import tags
from casino.console.times import moment_text
from casino.integration import keys
from casino.integration.models import ApiKey
from ledger.models import Player


class RevokeKey(Action):
    button, grave = "Revoke the key", True
    notice = "The key and its unused launch links stop working at once. This cannot be undone."
    sign_out = forms.BooleanField(
        label="Also sign out the players it has signed in, and revoke their tokens",
        help_text="Leave this on if someone else may have had the key.",
        initial=True,
        required=False,
    )

    def __init__(self, data: Any, key: ApiKey) -> None:
        self.key, self.title = key, f"Revoke the key {key}"
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        keys.revoke(self.key, actor.pk, reason, sign_out=self.cleaned_data["sign_out"])
        return "The key is revoked."


@admin.register(ApiKey, site=site)
class KeyAdmin(ConsoleAdmin):
    list_before_template = "console/keys.html"
    list_display = ["key", "number", "may_use", "made", "last_used", "status"]
    readonly_fields = list_display[1:]
    ordering = ["-account_id"]
    actions_detail = ["revoke"]

    def key(self, row: ApiKey) -> str:
        return row.name

    @admin.display(description="Id")
    def number(self, row: ApiKey) -> str:
        return f"#{row.pk}"

    @admin.display(description="Scopes")
    def may_use(self, row: ApiKey) -> str:
        return ", ".join(row.scopes)

    def made(self, row: ApiKey) -> str:
        return moment_text(row.created_at)

    def last_used(self, row: ApiKey) -> str:
        return moment_text(row.last_used_at) if row.last_used_at else "never"

    def status(self, row: ApiKey) -> str:
        if row.revoked_at:
            return tags({f"revoked, {moment_text(row.revoked_at)}": "alarm"})
        return tags({"working": "win"})

    def hidden_actions(self, request: ConsoleRequest, row: ApiKey | None) -> Collection[str]:
        return self.actions_detail if row is None or row.revoked_at else ()

    @action(description="Revoke", permissions=[MANAGE_STAFF])
    def revoke(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, RevokeKey)
