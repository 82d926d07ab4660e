"""The pages on which staff make and withdraw invitations to the site, and see who used each."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpResponse
from unfold.enums import ActionVariant

from casino import site_settings
from casino.accounts.access import site_invitations
from casino.accounts.models import SiteInvitation
from casino.accounts.views.base import posted
from casino.console import inviting
from casino.console.access.rights import INVITE
from casino.console.admin.base import ConsoleAdmin, action
from casino.console.forms.actions import Action
from casino.console.queries.search import names_of
from casino.console.site import ConsoleRequest, site
from casino.console.templatetags.console import tags
from casino.console.times import moment_text
from ledger.models import Player
from tables.reading import room_links


class MakeSiteInvitation(Action):
    title, button = "Make an invitation", "Make the link"
    uses = forms.IntegerField(
        label="People who may join by it", initial=1, min_value=1, max_value=inviting.MOST_USES
    )
    days = forms.IntegerField(
        label="Days for which it works",
        initial=inviting.DEFAULT_DAYS,
        min_value=1,
        max_value=inviting.MOST_DAYS,
    )

    def perform(self, actor: Player, reason: str) -> str:
        """Returns the invitation's id."""
        typed = self.cleaned_data
        return inviting.make(typed["uses"], typed["days"], actor.pk, reason).pk


class WithdrawSiteInvitation(Action):
    title, button, grave = "Withdraw the invitation", "Withdraw", True
    notice = "Its link stops working at once, even for those who have opened it. Players stay."

    def __init__(self, data: Any, invitation: SiteInvitation) -> None:
        self.invitation = invitation
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        inviting.withdraw(self.invitation, actor.pk, reason)
        return "The invitation is withdrawn."


@admin.register(SiteInvitation, site=site)
class SiteInvitationAdmin(ConsoleAdmin):
    list_before_template = "console/site_invitations.html"
    change_form_template = "console/site_invitation.html"
    list_display = ["id", "status", "joined", "made", "expires", "reason"]
    readonly_fields = list_display[1:]
    ordering = ["-made_at", "-id"]
    actions_list = ["make"]
    actions_detail = ["withdraw"]

    def status(self, row: SiteInvitation) -> str:
        return tags({row.state: {"working": "win", "withdrawn": "alarm"}.get(row.state, "")})

    def joined(self, row: SiteInvitation) -> str:
        return f"{row.used:,} of {row.uses:,}"

    def made(self, row: SiteInvitation) -> str:
        return moment_text(row.made_at)

    def expires(self, row: SiteInvitation) -> str:
        return moment_text(row.expires_at)

    def details(self, request: ConsoleRequest, row: SiteInvitation) -> dict[str, Any]:
        invitees = list(row.invitees.order_by("at"))
        link = room_links.for_other_devices(request, site_invitations.path_of(row))
        return {
            # Whoever sees the link can let people in, so it takes the right to make one.
            "link": row.state == "working" and request.user.has_perm(INVITE) and link,
            "joining": site_settings.current().joining,
            "only_this_machine": room_links.serves_only_this_machine(),
            "invitees": invitees,
            "names": names_of([each.player_id for each in invitees]),
        }

    def hidden_actions(
        self, request: ConsoleRequest, row: SiteInvitation | None
    ) -> Collection[str]:
        # An invitation that is used up can still be withdrawn, as a restore could return its uses.
        return self.actions_detail if row is None or row.withdrawn_at else ()

    @action(description="Make an invitation", permissions=[INVITE], variant=ActionVariant.PRIMARY)
    def make(self, request: ConsoleRequest) -> HttpResponse:
        return self.make_row(request, MakeSiteInvitation(posted(request)))

    @action(description="Withdraw", permissions=[INVITE])
    def withdraw(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, WithdrawSiteInvitation)
