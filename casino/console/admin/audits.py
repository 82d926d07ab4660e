from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from casino.console.admin.base import ConsoleAdmin
from casino.console.models import Audit
from casino.console.site import ConsoleRequest, site
from casino.console.templatetags.console import grouped, isolated, tags
from casino.console.times import moment_text
from casino.proof.bundle import verify_command
from casino.proof.checkpoints import stored


@admin.register(Audit, site=site)
class AuditAdmin(ConsoleAdmin):
    change_form_template = "console/audit.html"
    list_before_template = "console/parts/audit.html"
    list_after_template = "console/parts/evidence.html"
    list_display = [
        "__str__", "started", "by", "kind", "verdict", "events", "rounds_proved", "faults",
    ]  # fmt: skip
    list_select_related = ["started_by"]
    list_filter = ["result", "kind", "origin"]
    list_filter_submit = False
    list_per_page = 10
    ordering = ["-id"]

    def changelist_view(self, request: HttpRequest) -> Any:
        checkpoints = stored.newest_number()
        shown = {
            "run": Audit.objects.order_by("id").last(),
            "checkpoints": checkpoints,
            "verify_command": verify_command(checkpoints),
            "signed_at": stored.newest_time(),
        }
        return super().changelist_view(request, shown)

    def details(self, request: ConsoleRequest, row: Audit) -> dict[str, Any]:
        return {"run": row, "randomness": row.randomness}

    def started(self, row: Audit) -> str:
        return moment_text(row.started_at)

    def by(self, row: Audit) -> str:
        return isolated(row.started_by or row.origin)

    @admin.display(description="Result")
    def verdict(self, row: Audit) -> str:
        return tags({row.state: row.state})

    def events(self, row: Audit) -> str:
        return grouped(row.events_done)

    def rounds_proved(self, row: Audit) -> str:
        return grouped(row.rounds)

    def faults(self, row: Audit) -> str:
        return grouped(row.fault_count)
