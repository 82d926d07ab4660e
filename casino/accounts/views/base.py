"""Decorators and form handling that the account pages share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from casino.accounts.access import arrivals, closing, earlier_players, joining
from casino.accounts.resending import form_owner
from ledger.models import Player
from tables.live.lanes import View
from tables.reading import attempts

_STATUS = {
    attempts.CODE: 429,
    earlier_players.BREAK_CODE: 403,
    earlier_players.LIMIT_CODE: 403,
    "unavailable": 503,
}


def player_of(request: HttpRequest) -> Player:
    """Use this only in views that require a signed-in player."""
    return cast(Player, request.user)


def visitor_of(request: HttpRequest) -> Player | None:
    return request.user if request.user.is_authenticated else None


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def personal(view: View) -> View:
    """Sends a visitor to sign in. That drops any form that they sent, so they are told."""
    guarded = login_required(view)

    @wraps(view)
    def telling(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if request.method == "POST" and not request.user.is_authenticated:
            return sign_in_again(request, request.get_full_path())
        return guarded(request, **arguments)

    return never_cache(telling)


def sign_in_again(request: HttpRequest, then: str) -> HttpResponse:
    sentence = _("You were signed out, so that was not done. Sign in, and do it again.")
    messages.error(request, sentence)
    return redirect_to_login(then)


def as_the_same_player(view: View) -> View:
    """Refuses a form from a player who has signed out, so it is not carried out as a new guest."""

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not form_owner.has_signed_out(request):
            return view(request, **arguments)
        messages.error(request, _("You were signed out, so that was not done."))
        return redirect(request.get_full_path())

    return guarded


def for_account_holders(view: View) -> View:
    """Lets in only players who have a password.

    Staff are turned away too, because these pages would change their account without a second
    factor.
    """

    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponseBase:
        if player_of(request).is_staff:
            return refusal_page(request, ValidationError(closing.STAFF_ACCOUNT))
        if player_of(request).is_outside:
            return redirect("account")
        return redirect("signup") if player_of(request).is_guest else view(request)

    return guarded


def may_make_player(view: View) -> View:
    """Tells a visitor who may not join how to ask, before they fill in a form for nothing.

    First, a browser that missed the response to this form is signed in as the guest that it made.
    """

    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            arrivals.recover_guest(request)
        try:
            if not request.user.is_authenticated:
                joining.check(request)
            return view(request, **arguments)
        except joining.MayNotJoinError as error:
            return how_to_join(request, str(error))

    return guarded


def remembers_player(view: View) -> View:
    """Adds the player to the `played_here` cookie. Use it wherever who is signed in can change."""

    @wraps(view)
    def remembering(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        earlier = request.user.pk
        response = view(request, **arguments)
        earlier_players.remember(request, response, filter(None, (request.user.pk, earlier)))
        return response

    return remembering


def succeeds(form: BaseForm, act: Callable[[dict[str, Any]], object]) -> bool:
    """Calls `act` if the form is valid. A ValidationError from it becomes an error on the form."""
    if form.is_valid():
        try:
            act(form.cleaned_data)
        except ValidationError as error:
            form.add_error(None, error)
    return form.is_valid()


def status_of(form: BaseForm) -> int:
    codes = [error.code for error in form.errors.as_data().get(NON_FIELD_ERRORS, [])]
    return _STATUS.get(codes[0] or "", 200) if codes else 200


def form_page(request: HttpRequest, template: str, form: BaseForm, **more: Any) -> HttpResponse:
    return render(request, template, {"form": form, **more}, status=status_of(form))


def refusal_page(request: HttpRequest, error: ValidationError) -> HttpResponse:
    status = _STATUS.get(error.code or "", 403)
    return render(request, "accounts/refusal.html", {"reason": error.messages[0]}, status=status)


def how_to_join(request: HttpRequest, reason: str, status: int = 403) -> HttpResponse:
    context = {"reason": reason, "then": request.get_full_path()}
    return render(request, "accounts/how_to_join.html", context, status=status)


def spent_link(request: HttpRequest) -> HttpResponse:
    reason = _("This link was already used, or is too old. Get a new one where you got this one.")
    return render(request, "accounts/refusal.html", {"reason": reason}, status=410)
