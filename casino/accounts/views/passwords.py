"""Changing a password, and resetting one by e-mail."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters

from casino.accounts.access import lockout, sign_ins
from casino.accounts.access.reset_tokens import ResetTokens
from casino.accounts.forms.identity import ChangePasswordForm, NewPasswordForm, ResetForm
from casino.accounts.tasks import send_reset_mail
from casino.accounts.views import base
from casino.settings.addresses import mail_is_on
from tables.reading import attempts


@sensitive_post_parameters()
@base.personal
@base.for_account_holders
def change(request: HttpRequest) -> HttpResponse:
    player = base.player_of(request)
    form = ChangePasswordForm(player, base.posted(request))
    if form.is_valid():
        form.save()
        revoke_tokens = form.cleaned_data["revoke_tokens"]
        sign_ins.end_others(request, player, revoke_tokens=revoke_tokens)
        messages.success(request, _("Your password is changed, and other browsers are signed out."))
        if revoke_tokens:
            messages.success(request, _("Your API tokens are revoked."))
        elif player.tokens.unexpired().exists():
            messages.info(request, _("Your API tokens still work."))
        return redirect("account")
    return base.form_page(request, "registration/password_change.html", form)


def reset(request: HttpRequest) -> HttpResponse:
    if not mail_is_on():
        return render(request, "registration/password_reset_off.html")
    form = ResetForm(base.posted(request))

    def send(typed: dict[str, str]) -> None:
        attempts.allow_address("reset", request)
        attempts.allow("reset_mail", typed["email"].casefold())
        # The public address is preferred, because a request's Host may name any port.
        host = urlsplit(settings.PUBLIC_URL).netloc
        site = f"https://{host}" if host else f"http://{request.get_host()}"
        for player in form.get_users(typed["email"]):
            send_reset_mail(player, site)

    if base.succeeds(form, send):
        return redirect("password_reset_done")
    return base.form_page(request, "registration/password_reset.html", form)


class ConfirmReset(PasswordResetConfirmView):
    form_class = NewPasswordForm
    token_generator = ResetTokens()
    template_name = "registration/password_reset_new.html"
    success_url = reverse_lazy("login")

    def get_user(self, uidb64: str) -> Any:
        player: Any = super().get_user(uidb64)
        return player if player and player.is_active and not player.is_staff else None

    def form_valid(self, form: Any) -> HttpResponse:
        signed_in_here = self.request.user.pk == form.user.pk
        response = super().form_valid(form)
        if signed_in_here:
            auth.logout(self.request)
        sign_ins.end_sessions_and_tokens(form.user)
        lockout.clear(form.user)
        messages.success(self.request, _("Your password is changed. Sign in with it."))
        messages.success(self.request, _("Your API tokens are revoked."))
        return response
