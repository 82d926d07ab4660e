"""Signing in with a password and then a code, enrolling a device, and changing a password."""

from base64 import b32encode

import segno
from django import forms
from django.contrib import auth, messages
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.contrib.auth.views import LoginView, RedirectURLMixin, redirect_to_login
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.http import urlencode
from django.views import View
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from casino.accounts.access import names, sign_ins
from casino.accounts.views.base import posted
from casino.console.access import failures, second_factor
from casino.console.site import ConsoleRequest, show, site
from ledger.models import Player


class PasswordForm(AdminAuthenticationForm):
    error_messages = AdminAuthenticationForm.error_messages | {
        "invalid_login": "That is not the name and password of a member of staff."
    }

    def clean_username(self) -> str:
        return names.as_stored(self.cleaned_data["username"])

    def confirm_login_allowed(self, user: Player) -> None:
        try:
            super().confirm_login_allowed(user)
        except ValidationError:
            # The failure is recorded here, because Django sends no signal when the password was
            # right.
            if self.request:
                failures.record(self.request, user.pk, "Refused as not staff")
            raise


class StaffPasswordChangeForm(PasswordChangeForm):
    revoke_tokens = forms.BooleanField(
        label="Also revoke my API tokens, in case someone else has used this account",
        required=False,
    )


class CodeForm(forms.Form):
    code = forms.CharField(
        label="Six-digit code",
        max_length=20,
        widget=forms.TextInput(
            {"inputmode": "numeric", "autocomplete": "one-time-code", "autofocus": True}
        ),
    )

    def clean_code(self) -> str:
        return "".join(self.cleaned_data["code"].split())


_OFFER = 'A password alone guards your account. <a href="{}">Add a second factor</a>.'


class PasswordView(LoginView):
    form_class = PasswordForm
    next_page = "admin:index"

    def render_to_response(self, context: dict[str, object], **options: object) -> HttpResponse:
        if self.request.method == "GET" and site.has_permission(self.request):
            return HttpResponseRedirect(self.get_success_url())
        return show(self.request, "sign_in", "Sign in", form=context["form"])

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        member, code_page = form.get_user(), reverse("admin:second-factor")
        if second_factor.is_required(member):
            second_factor.await_code(self.request, member, member.backend)
            return redirect(f"{code_page}?{urlencode({'next': self.get_success_url()})}")
        messages.info(self.request, format_html(_OFFER, code_page))
        return super().form_valid(form)


@method_decorator(never_cache, "dispatch")
class CodeView(RedirectURLMixin, View):
    """Asks for a code. A device that is not yet enrolled has its key shown first."""

    next_page = "admin:index"

    def get(self, request: HttpRequest) -> HttpResponse:
        member = second_factor.waiting_member(request)
        if member is None and isinstance(request.user, Player) and site.has_permission(request):
            member = request.user
            if second_factor.is_enrolled(member):
                return show(request, "enrolled", "Second factor")
        if member is None:
            if request.method == "POST":
                messages.error(
                    request, "Your sign-in had ended, so your earlier code was not used."
                )
            return redirect_to_login(self.get_success_url(), "admin:login")
        device = second_factor.device_of(member)
        form = CodeForm(posted(request))
        if form.is_valid():
            if second_factor.accepts(device, form.cleaned_data["code"]):
                second_factor.admit(request, member, device)
                if not device.confirmed:
                    messages.success(request, "From now on, signing in asks for a code.")
                return HttpResponseRedirect(self.get_success_url())
            failures.record(request, member.pk, "A wrong code was given")
            form.add_error("code", "That code is wrong or used. Wait for the next, and try again.")
        if device.confirmed:
            return show(request, "code", "Second factor", form=form)
        picture = segno.make(device.config_url).svg_data_uri(scale=4, light="white")
        key = b32encode(device.bin_key).decode()
        return show(request, "code", "Second factor", form=form, picture=picture, key=key)

    post = get


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("admin:login")


@sensitive_post_parameters()
def change_password(request: ConsoleRequest) -> HttpResponse:
    form = StaffPasswordChangeForm(request.user, posted(request))
    if form.is_valid():
        revoke_tokens = form.cleaned_data["revoke_tokens"]
        sign_ins.end_others(request, form.save(), revoke_tokens=revoke_tokens)
        messages.success(request, "Your password is changed, and your other sessions have ended.")
        if revoke_tokens:
            messages.success(request, "Your API tokens are revoked.")
        return redirect("admin:index")
    back = reverse("admin:index")
    return show(request, "action", "Change your password", form=form, back=back)
