from typing import Any

from casino.console import adjusting
from casino.console.forms.actions import Action
from casino.console.models import AdjustmentRequest
from ledger.models import Player
from tables.wording.amounts import chips


class Decide(Action):
    """Approves or refuses a large adjustment."""

    def __init__(self, data: Any, request: AdjustmentRequest, approved: bool) -> None:
        self.request, self.approved, self.grave = request, approved, not approved
        self.button = "Approve" if approved else "Refuse"
        self.title = f"{self.button} request {request.pk}"
        self.change = f"{chips(request.amount, signed=True)} chips for {request.player}"
        self.notice = f"{request.actor} asks for {self.change}: “{request.reason}”"
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        adjusting.decide(self.request.pk, actor, reason, approved=self.approved)
        return f"You {'approved' if self.approved else 'refused'} {self.change}."
