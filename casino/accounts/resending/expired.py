"""Offers to send a form again when a sign-in in another tab has replaced its CSRF token."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from casino.accounts.resending import form_owner

# What each form does, by the name of its address, or by its action in a room.
ACTIONS = {
    "play": _("Play now"),
    "join": _("Join the table"),
    "enter_round": _("Watch as a guest"),
    "launch": _("Sign in"),
    "guest_link": _("Play in this browser"),
    "login": _("Sign in"),
    "logout": _("Sign out"),
    "signup": _("Create an account"),
    "set_language": _("Change the language"),
    "password_reset": _("Ask for a password reset"),
    "password_reset_confirm": _("Change password"),
    "password_change": _("Change password"),
    "change_email": _("Change e-mail"),
    "rename": _("Change your name"),
    "account": _("Create a token"),
    "revoke_token": _("Revoke the token"),
    "revoke_link": _("Revoke the link"),
    "daily": _("Send my answer"),
    "say_counting": _("I count cards"),
    "top_up": _("Top up"),
    "limits": _("Save limits"),
    "take_break": _("Start my break"),
    "close_account": _("Close my account"),
    "new_room": _("Make the room"),
    "join_room": _("Join the room"),
    "start": _("Start playing"),
    "bots": _("Add bots"),
    "pause": _("Pause play"),
    "resume": _("Resume play"),
    "rematch": _("Rematch"),
    "renew": _("Renew the links"),
    "close": _("Close the room"),
    "leave": _("Leave the room"),
    "remove": _("Remove the player from the room"),
    "hand-over": _("Make the player the host"),
    "restack": _("Give a fresh stack"),
}


@never_cache
def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """The form is not acted on, and it is offered again only to the player who filled it in."""
    is_old_tab = _is_from_our_page(request) and settings.CSRF_COOKIE_NAME in request.COOKIES
    if not (is_old_tab and form_owner.is_senders_own(request)):
        return render(request, "403_csrf.html", status=403)
    kept = [
        (name, value)
        for name, values in request.POST.lists()
        for value in values
        if name != "csrfmiddlewaretoken" and "password" not in name
    ]
    match = request.resolver_match
    action = match and ACTIONS.get(match.kwargs.get("action") or match.view_name)
    if "against_bots" in request.POST:  # The other button of the form that makes a room.
        action = _("Play against bots")
    if request.POST.get("counts") == "no":  # The other button of `say_counting`.
        action = _("Grade me by the chart alone")
    context = {
        # The console's forms carry their titles, which also say whom or what they are about.
        "action": action or request.POST.get("form_title"),
        "path": request.path,
        "kept": kept,
        "had_password": any("password" in name for name in request.POST),
    }
    # A TemplateResponse keeps its context, from which the console makes a page of its own.
    return TemplateResponse(request, "accounts/send_again.html", context, status=403)


def _is_from_our_page(request: HttpRequest) -> bool:
    """Another site must not be able to fill in a form of ours that then needs only one click."""
    ours = [f"{request.scheme}://{request.get_host()}", *settings.CSRF_TRUSTED_ORIGINS]
    source = request.headers.get("Origin") or request.headers.get("Referer", "")
    return request.method == "POST" and any(f"{source}/".startswith(f"{each}/") for each in ours)
