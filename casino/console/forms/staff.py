"""Actions on the staff."""

from typing import Any

from django import forms

from casino.console.access import staff
from casino.console.forms.actions import Action
from ledger.models import Player

_ROLE_HELP = {
    "Auditor": "reads everything, runs audits, and changes nothing",
    "Floor manager": "games, tables, pauses, voids, limits and suspensions",
    "Cashier": "adjusts balances",
    staff.ADMINISTRATOR: "everything, and manages the staff",
}


class _WithRoles(Action):
    roles = forms.MultipleChoiceField(
        choices=[(role, f"{role}: {_ROLE_HELP[role]}") for role in staff.ROLES],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )


class AddMember(_WithRoles):
    title, button = "Add a member of staff", "Add"
    name = forms.CharField(help_text="A new account: a player’s cannot be promoted.")
    field_order = ["name"]

    def perform(self, actor: Player, reason: str) -> str:
        """Returns the password."""
        return staff.add(self.cleaned_data["name"], self.cleaned_data["roles"], actor, reason)


class ChangeMember(_WithRoles):
    button = "Save"
    active = forms.BooleanField(label="May sign in", required=False)

    def __init__(self, data: Any, member: Player) -> None:
        self.member, self.title = member, f"Rights of {member}"
        super().__init__(data)

    def revision(self) -> int:
        return staff.revision(self.member.pk)

    def stored(self) -> dict[str, Any]:
        member = Player.objects.get(pk=self.member.pk)
        return {"roles": staff.roles_of(member), "active": member.is_active}

    def perform(self, actor: Player, reason: str) -> str:
        data = self.cleaned_data
        staff.change(
            self.member.pk, data["roles"], data["active"], actor, reason, self.revision_seen
        )
        return f"The rights of {self.member} are changed."


class ResetMember(Action):
    button, grave = "Reset", True
    notice = (
        "They get a new password, are signed out, lose their API tokens, and enrol their second "
        "factor afresh."
    )

    def __init__(self, data: Any, member: Player) -> None:
        self.member, self.title = member, f"Reset the sign-in of {member}"
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        """Returns the password."""
        return staff.reset(self.member.pk, actor, reason)
