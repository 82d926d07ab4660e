"""Names, passwords and e-mail addresses."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_variables

from casino.accounts.access import free_names, names, spelling
from ledger.models import Player
from tables.reading import attempts


def _password(label: Any, autocomplete: str, help_text: Any = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(
        label=label, help_text=help_text, strip=False, max_length=1024, widget=widget
    )


def _new_password(label: Any) -> forms.CharField:
    advice = _("At least 8 characters, and hard to guess: a few unrelated words do well.")
    return _password(label, "new-password", advice)


def _email() -> forms.EmailField:
    return forms.EmailField(
        label=_("E-mail address (optional)"),
        help_text=_("Used only to reset a forgotten password."),
        required=False,
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email"}),
    )


class NameField(forms.CharField):
    widget = forms.TextInput({"autocomplete": "username", "autofocus": True})

    def to_python(self, value: Any) -> str:
        return spelling.tidy(super().to_python(value) or "")


class PlayerForm(forms.Form):
    """A form about `player`, who is None for a newcomer."""

    def __init__(self, player: Player | None, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.player = player


class OffersFreeName(forms.Form):
    """Answers a name that is taken by filling in a free one, so that sending again accepts it."""

    name_field = "username"
    player: Any = None  # The player who wants the name, or None for a newcomer.

    def add_error(self, field: str | None, error: Any) -> None:
        # The error has no field if someone took the name just after it was checked.
        if getattr(error, "code", None) == names.TAKEN:
            field = self.name_field
            if free := next(free_names.close_to(self[field].data, self.player), None):
                self.data = {each.name: each.data for each in self} | {field: free}
                offer = _("We have put “%(name)s” in its place, which is free.")
                error = ValidationError([error, offer % {"name": free}])
        super().add_error(field, error)


class NameForm(OffersFreeName, PlayerForm):
    username = NameField(
        label=_("Your name"),
        help_text=_("Other players see it at shared tables."),
        max_length=names.LONGEST,
    )

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        if free_names.was_withdrawn(self.player, [name]):
            raise ValidationError(_("The site’s staff took that name away. Choose another."))
        names.check(name, self.player)
        # An operator's back end may still give such a name, and its holder may keep it.
        if names.stand_in_number(name) and name != names.chosen_by(self.player):
            raise names.taken()
        return name


class SignUpForm(auth_forms.SetPasswordMixin, NameForm):  # type: ignore[type-arg]
    email = _email()
    password1 = _new_password(_("Password"))
    password2 = _password(_("Password again"), "new-password")

    @sensitive_variables()
    def clean_password1(self) -> str:
        typed = self.cleaned_data
        owner = Player(username=typed.get("username", ""), email=typed.get("email", ""))
        validate_password(typed["password1"], owner)
        return str(typed["password1"])

    def clean(self) -> None:
        self.validate_passwords()


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": _("That name and password do not match an account.")
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = _("Your name")

    def clean_username(self) -> str:
        return names.as_stored(self.cleaned_data["username"])

    def clean(self) -> dict[str, Any]:
        if self.request:
            attempts.allow_address("sign_in", self.request)
        return super().clean()


class PasswordConfirmedForm(PlayerForm):
    """Asks for the password, so that no one can make the change at an unattended screen.

    Guests and outside players have no password, and are not asked.
    """

    password = _password(_("Current password"), "current-password")

    def __init__(self, player: Player, *args: Any, **kwargs: Any) -> None:
        super().__init__(player, *args, **kwargs)
        self.owner = player
        if player.is_guest or player.is_outside:
            del self.fields["password"]

    def clean_password(self) -> None:
        attempts.allow("password_check", self.owner.pk)
        if not self.owner.check_password(self.cleaned_data["password"]):
            raise ValidationError(_("That is not your password."))


class EmailForm(PasswordConfirmedForm):
    email = _email()
    field_order = ["email"]


class CloseForm(PasswordConfirmedForm):
    confirm = forms.BooleanField(label=_("I understand that this cannot be undone."))


class NewPasswordForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    new_password1 = _new_password(_("New password"))
    new_password2 = _password(_("New password again"), "new-password")


class ChangePasswordForm(PasswordConfirmedForm, NewPasswordForm):
    revoke_tokens = forms.BooleanField(
        label=_("Also revoke my API tokens"),
        help_text=_("Do this if someone else may have used your account."),
        required=False,
    )
    field_order = ["password", "new_password1", "new_password2"]

    def __init__(self, player: Player, *args: Any, **kwargs: Any) -> None:
        super().__init__(player, player, *args, **kwargs)


class ResetForm(auth_forms.PasswordResetForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["email"].label = _("E-mail address")

    def get_users(self, email: str) -> Iterator[Any]:
        """Leaves out staff, or anyone who could read their e-mail could set their password."""
        return (user for user in super().get_users(email) if not user.is_staff)


class TokenForm(forms.Form):
    label = forms.CharField(label=_("What it is for"), max_length=60, required=False)
