from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from casino.console.access import staff
from casino.console.forms.actions import Action
from casino.console.forms.staff import AddMember, ChangeMember, ResetMember
from casino.console.site import ConsoleRequest, show
from casino.console.views.acting import act, ask, sent
from ledger.models import Player


def listing(request: ConsoleRequest) -> HttpResponse:
    members = [(member, staff.roles_of(member)) for member in staff.members()]
    return show(request, "staff", "Staff", members=members)


def add(request: ConsoleRequest) -> HttpResponse:
    return _hand_over_password(request, AddMember(sent(request)))


def change(request: ConsoleRequest, id: int) -> HttpResponse:
    form = ChangeMember(sent(request), get_object_or_404(Player, id=id, is_staff=True))
    return act(request, form, reverse("admin:staff"))


def reset(request: ConsoleRequest, id: int) -> HttpResponse:
    form = ResetMember(sent(request), get_object_or_404(Player, id=id, is_staff=True))
    return _hand_over_password(request, form)


def _hand_over_password(request: ConsoleRequest, form: Action) -> HttpResponse:
    """Shows the password on the page itself, because a Django message is stored in a cookie."""
    if password := form.attempt(request.user):
        return show(request, "password", form.title, password=password)
    return ask(request, form, reverse("admin:staff"))
