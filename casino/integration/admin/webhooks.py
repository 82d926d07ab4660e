"""Webhooks and their deliveries. The console can resend, but can never set or see an address."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from casino.console.access.rights import RUN_FLOOR
from casino.console.admin.base import ConsoleAdmin, action, by
from casino.console.forms.actions import Action
from casino.console.models import LogEntry
from casino.console.site import ConsoleRequest, site
from casino.console.templatetags.console import grouped, tags
from casino.console.times import moment_text
from casino.integration.models import Delivery, Webhook
from casino.integration.webhooks import managing
from ledger import clock
from ledger.models import Player
from tables.reading.paging import Walk

MOST_COUNTED = 1000
_TONES = {
    "new": "plain", "working": "win", "failing": "warning", "down": "alarm", "stopped": "alarm",
    "waiting": "warning", "delivered": "win", "failed": "alarm",
}  # fmt: skip


class ResendDeliveries(Action):
    button = "Resend"
    notice = "Each item is sent with the id that it had before, so the receiver can tell a repeat."

    def __init__(self, data: Any, row: Webhook | Delivery) -> None:
        self.deliveries: QuerySet[Delivery]
        if isinstance(row, Webhook):
            self.webhook, self.what = row, "all that failed or waits"
            self.deliveries = row.deliveries.filter(state__in=["waiting", "failed"])
        else:
            self.webhook, self.what = row.webhook, f"{row.item_type} {row.item_id}"
            self.deliveries = Delivery.objects.filter(pk=row.pk)
        self.title = f"Resend {self.what}"
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        # The log names the deliveries in words, because it outlasts their rows.
        data = {"what": f"{self.webhook}: {self.what}"}
        LogEntry.objects.create(
            kind=LogEntry.Kind.WEBHOOK_RESENT, actor=actor, reason=reason, data=data
        )
        is_any_due = self.deliveries.exists()
        managing.resend(self.webhook, self.deliveries)
        if not is_any_due:
            return "Nothing has failed or is waiting, so nothing was sent."
        return "It is being sent. Reload the page to see what came of it."


@admin.register(Webhook, site=site)
class WebhookAdmin(ConsoleAdmin):
    list_before_template = "console/webhooks.html"
    list_display = ["__str__", "status", "last_delivery", "waiting", "failed", "trouble"]
    readonly_fields = [*list_display[1:], "added", "all_deliveries"]
    ordering = ["-id"]
    actions_detail = ["resend"]

    @admin.display(description="State")
    def status(self, row: Webhook) -> str:
        return tags({row.state: _TONES[row.state]})

    def last_delivery(self, row: Webhook) -> str:
        return _when(row.delivered_at)

    def waiting(self, row: Webhook) -> str:
        return _counted(row, Delivery.State.WAITING)

    def failed(self, row: Webhook) -> str:
        return _counted(row, Delivery.State.FAILED)

    @admin.display(description="Problem")
    def trouble(self, row: Webhook) -> str:
        if row.is_stopped:
            return "It answered 410. Nothing is sent until you resend."
        if row.held_until > clock.now():
            return f"It asked for a pause until {_when(row.held_until)}."
        since = f"Failing since {_when(row.failing_since)}."
        return f"{row.problem}. {since}" if row.failures else "none"

    def added(self, row: Webhook) -> str:
        return _when(row.created_at)

    @admin.display(description="Deliveries")
    def all_deliveries(self, row: Webhook) -> str:
        return _to_deliveries(f"webhook={row.pk}", "List them")

    @action(description="Resend", permissions=[RUN_FLOOR])
    def resend(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, ResendDeliveries)


@admin.register(Delivery, site=site)
class DeliveryAdmin(ConsoleAdmin):
    list_display = ["__str__", "queued", "to", "item_type", "status", "attempts", "trouble"]
    readonly_fields = [*list_display[1:], "item_id", "last_attempt", "next_attempt"]
    list_select_related = ["webhook"]
    list_filter = [
        by("webhook", forms.ModelChoiceField(Webhook.objects.order_by("id"), label="Webhook")),
        by(
            "state",
            forms.ChoiceField(label="State", choices=[("", "Any"), *Delivery.State.choices]),
        ),
        by("item", forms.CharField(label="Item id", max_length=100), "item_id"),
    ]
    ordering = ["-id"]
    actions_detail = ["resend"]

    def walk(self, chosen: dict[str, Any]) -> Walk:
        indexed = {name: chosen[name] for name in ("webhook", "state") if chosen[name]}
        return Walk(Delivery.objects.filter(**indexed).order_by(*self.ordering))

    def queued(self, row: Delivery) -> str:
        return _when(row.queued_at)

    def to(self, row: Delivery) -> str:
        page = reverse("admin:integration_webhook_change", args=[row.webhook_id])
        return format_html('<a href="{}">{}</a>', page, row.webhook)

    @admin.display(description="State")
    def status(self, row: Delivery) -> str:
        return tags({row.state: _TONES[row.state]})

    @admin.display(description="Problem")
    def trouble(self, row: Delivery) -> str:
        return row.problem or "none"

    def last_attempt(self, row: Delivery) -> str:
        return _when(row.tried_at)

    def next_attempt(self, row: Delivery) -> str:
        if row.due_at is None:
            return "none"
        if row.due_at == clock.NEVER:
            return "under way"
        if row.webhook.is_stopped:
            return "when it is resent"
        return _when(max(row.due_at, row.webhook.resting_until, row.webhook.held_until))

    def hidden_actions(self, request: ConsoleRequest, row: Delivery | None) -> Collection[str]:
        return self.actions_detail if row is None or row.due_at == clock.NEVER else ()

    @action(description="Resend", permissions=[RUN_FLOOR])
    def resend(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, ResendDeliveries)


def _when(at: int) -> str:
    return moment_text(at) if at else "never"


def _counted(webhook: Webhook, state: str) -> str:
    count = webhook.deliveries.filter(state=state)[: MOST_COUNTED + 1].count()
    text = f"over {grouped(MOST_COUNTED)}" if count > MOST_COUNTED else grouped(count)
    return _to_deliveries(f"webhook={webhook.pk}&state={state}", text) if count else text


def _to_deliveries(query: str, text: str) -> str:
    page = reverse("admin:integration_delivery_changelist")
    return format_html('<a href="{}?{}">{}</a>', page, query, text)
