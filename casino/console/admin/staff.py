"""The pages on which administrators add staff, change their rights and reset their sign-in."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from unfold.enums import ActionVariant

from casino.accounts.access import name_words
from casino.accounts.forms.identity import OffersFreeName
from casino.accounts.resending.once import done
from casino.accounts.views.base import posted
from casino.console.access import staff
from casino.console.access.rights import MANAGE_STAFF
from casino.console.admin.base import ConsoleAdmin, action, by
from casino.console.forms.actions import Action, act, ask
from casino.console.models import StaffMember
from casino.console.site import ConsoleRequest, show, site
from casino.console.templatetags.console import isolated, tags
from casino.console.times import moment_text
from ledger import clock
from ledger.models import Player
from tables.live.lanes import PASSWORDS

_ROLE_HELP = {
    "Auditor": "reads everything, runs audits, and changes nothing",
    "Floor manager": "games, tables, pauses, voids, limits, suspensions, accounts and invitations",
    "Cashier": "adjusts balances",
    staff.ADMINISTRATOR: "everything, and manages the staff",
}


class _WithRoles(Action):
    roles = forms.MultipleChoiceField(
        choices=[(role, f"{role}: {_ROLE_HELP[role]}") for role in staff.ROLES],
        widget=forms.CheckboxSelectMultiple,
        required=False,
    )


class AddMember(OffersFreeName, _WithRoles):
    title, button = "Add a member of staff", "Add"
    name = forms.CharField(help_text="A new account: a player’s cannot be promoted.")
    field_order, name_field = ["name"], "name"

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


_ROLES = [("", "Any"), *[(role, role) for role in staff.ROLES]]


def _holding(role: str) -> Q:
    return Q(is_superuser=True) if role == staff.ADMINISTRATOR else Q(groups__name=role)


@admin.register(StaffMember, site=site)
class StaffAdmin(ConsoleAdmin):
    list_before_template = "console/staff.html"
    list_display = readonly_fields = ["name", "rights", "second_factor", "last_signed_in"]
    list_filter = [by("role", forms.ChoiceField(label="Role", choices=_ROLES), _holding)]
    search_fields = ["username"]
    search_help_text = "Any word of a name"
    ordering = ["username"]
    actions_list = ["add_member"]
    actions_detail = actions_row = ["change_rights", "reset"]
    lanes = {"add_member": PASSWORDS, "reset": PASSWORDS}

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return staff.members()

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[StaffMember], search_term: str
    ) -> tuple[QuerySet[StaffMember], bool]:
        return queryset.filter(name_words.match(search_term)), False

    def name(self, row: StaffMember) -> str:
        disabled = {} if row.is_active else {"disabled": "alarm"}
        return format_html("{} {}", isolated(row.username), tags(disabled))

    def rights(self, row: StaffMember) -> str:
        return tags(dict.fromkeys(staff.roles_of(row), "action") or {"none": ""})

    def second_factor(self, row: Any) -> str:
        return tags({"enrolled": "win"} if row.enrolled else {"not enrolled": "warning"})

    def last_signed_in(self, row: StaffMember) -> str:
        return moment_text(clock.from_datetime(row.last_login)) if row.last_login else "never"

    def hidden_actions(self, request: ConsoleRequest, row: StaffMember | None) -> Collection[str]:
        return self.actions_detail if row == request.user else ()

    @action(
        description="Add a member of staff",
        permissions=[MANAGE_STAFF],
        url_path="add",
        variant=ActionVariant.PRIMARY,
    )
    def add_member(self, request: ConsoleRequest) -> HttpResponse:
        return self._hand_over_password(request, AddMember(posted(request)))

    @action(description="Change rights", permissions=[MANAGE_STAFF], url_path="rights")
    def change_rights(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return act(request, ChangeMember(posted(request), self.found(request)), self.address())

    @action(description="Reset sign-in", permissions=[MANAGE_STAFF])
    def reset(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self._hand_over_password(request, ResetMember(posted(request), self.found(request)))

    def _hand_over_password(self, request: ConsoleRequest, form: Action) -> HttpResponse:
        """Shows the password on the page, because a Django message is stored in a cookie."""
        if password := form.attempt(request.user):
            return done(show(request, "password", form.title, password=password))
        return ask(request, form, self.address())
