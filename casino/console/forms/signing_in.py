"""The two steps of signing in, and a change of password."""

from django import forms
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.forms import PasswordChangeForm
from django.core.exceptions import ValidationError

from casino.accounts.access import names
from casino.console.access import failures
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
            if self.request:  # Django sends no failure signal when the password was right.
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
