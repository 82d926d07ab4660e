"""Moves a guest to another browser, by a link that they made or that staff gave them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from casino.accounts.access import guest_links, sign_ins
from casino.accounts.views import base
from tables.reading import room_links
from tables.wording.names import shown_name


@base.personal
def move(request: HttpRequest) -> HttpResponse:
    guest = base.player_of(request)
    if not guest.is_guest:
        return redirect("account")
    context = {
        "link": room_links.for_other_devices(request, guest_links.path_for(guest)),
        "only_this_machine": room_links.serves_only_this_machine(),
    }
    return render(request, "accounts/move.html", context)


@never_cache
@base.remembers_player
def arrive(request: HttpRequest, player: int, token: str) -> HttpResponse:
    """Only a POST spends the link, so a preview or a mail scanner cannot use it up."""
    guest, visitor = guest_links.holder(player, token), base.visitor_of(request)
    if visitor and visitor.pk == player:
        messages.info(request, _("Your chips are in this browser already."))
        return redirect("lobby")
    if guest is None:
        return base.spent_link(request)
    name = shown_name(guest.pk, guest.username)
    # The form names the player it warned about, since another may have signed in meanwhile.
    is_warned = visitor is None or request.POST.get("replacing") == str(visitor.pk)
    if request.method != "POST" or not is_warned:
        return render(request, "accounts/arrive.html", {"name": name})
    if not guest_links.spend(guest):
        return base.spent_link(request)
    sign_ins.sign_in(request, guest)
    messages.success(request, _("You are now playing as %(name)s.") % {"name": name})
    return redirect("lobby")
