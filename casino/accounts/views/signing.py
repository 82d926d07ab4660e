"""Signing up, in and out."""

from typing import Any

from django.contrib import auth, messages
from django.contrib.auth.views import LoginView
from django.core.exceptions import ValidationError
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from casino.accounts.access import names, newcomers
from casino.accounts.forms.identity import SignInForm, SignUpForm
from casino.accounts.views import base
from tables.pages.replay import step_asked
from tables.reading import access


class SignInView(LoginView):
    form_class = SignInForm

    def form_invalid(self, form: Any) -> HttpResponse:
        return self.render_to_response(
            self.get_context_data(form=form), status=base.status_of(form)
        )


sign_in = base.remembers_player(SignInView.as_view())


@never_cache
@sensitive_post_parameters()
@base.as_the_same_player
@base.may_make_player
@base.remembers_player
def sign_up(request: HttpRequest) -> HttpResponse:
    guest = base.visitor_of(request)
    if guest and not guest.is_guest:
        return redirect("account")
    form = SignUpForm(guest, base.posted(request), initial={"username": names.chosen_by(guest)})

    def enrol(typed: dict[str, str]) -> None:
        newcomers.sign_up(request, typed["username"], typed["email"], typed["password1"])

    if base.succeeds(form, enrol):
        messages.success(request, _("Welcome, %(name)s.") % {"name": request.user})
        return redirect("lobby")
    return base.form_page(request, "registration/signup.html", form)


@never_cache
@base.may_make_player
@base.remembers_player
def enter_round(request: HttpRequest, round: str) -> HttpResponse:
    """Offers a visitor the ways to see a shared table's round."""
    if not access.is_open_to_players(round):
        raise Http404
    form = Form(base.posted(request))
    replay = reverse("replay", args=[round], query=step_asked(request))
    if base.visitor_of(request) or base.succeeds(
        form, lambda typed: newcomers.admit_guest(request)
    ):
        return redirect(replay)
    return base.form_page(request, "accounts/enter_round.html", form, replay=replay)


@never_cache
@base.remembers_player
def sign_out(request: HttpRequest) -> HttpResponse:
    """A guest is asked to confirm, because they have no password to sign in with again."""
    player = base.visitor_of(request)
    if player and player.is_outside:
        sentence = _("The site or app that sent you here signs you in and out.")
        return base.refusal_page(request, ValidationError(sentence))
    if player and (request.method != "POST" or (player.is_guest and "confirm" not in request.POST)):
        return render(request, "registration/logout.html")
    auth.logout(request)
    return redirect("home")
