"""The one form for the site's own settings, which the Site page and `casino site` both fill."""

import re
import unicodedata
from collections.abc import Collection
from typing import Any

import msgspec
from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator, validate_email

from casino import site_settings
from casino.console.forms.actions import Action
from casino.console.models import LogEntry
from casino.models import SiteRecord
from casino.website.look import colours, logos
from ledger import clock
from ledger.models import Player
from tables.streams.casino import CASINO, CasinoStream, JoiningChanged
from tables.writing.unit import unit_of_work

_USUAL = site_settings.SiteSettings()
_JOINING = {
    "open": "Anyone with the address",
    "invitation": "Only people with an invitation",
    "outside": "Only through the operator’s API",
}
_SECTIONS = {
    "The club": ("name", "joining", "language"),
    "Look": ("logo", "remove_logo", "felt", "accent"),
    "Links in the footer": ("contact", "house_rules", "privacy"),
    "Banner": ("banner", "banner_until"),
}
# The browser checks the logo's size too. The server turns a far larger upload away unread, and so
# could not show the form again.
_CHECK_SIZE = (
    f"setCustomValidity(files[0]?.size > {site_settings.LOGO_BYTES} ? "
    f"'That file has more than {site_settings.LOGO_BYTES:,} bytes.' : ''); reportValidity()"
)
_OVERRIDES_OF_DIRECTION = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


class _LineField(forms.CharField):
    """One line of plain text, which is safe in a mail's header too."""

    def to_python(self, value: Any) -> str:
        line = " ".join((value or "").replace("\ufeff", "").split())
        for character in line:
            is_control = unicodedata.category(character) in ("Cc", "Cs")
            if is_control or unicodedata.bidirectional(character) in _OVERRIDES_OF_DIRECTION:
                raise ValidationError(f"Leave out the hidden character U+{ord(character):04X}.")
        return line


class _CodeField(forms.ChoiceField):
    def to_python(self, value: Any) -> str:
        return str(value or "").strip().lower().replace("_", "-")

    def validate(self, value: str) -> None:
        if not self.valid_value(value):
            codes = ", ".join(code for code, _label in self.widget.choices)
            raise ValidationError(f"Choose one of {codes}, not {value!r}.")


class _LinkField(_LineField):
    """Cleans a web or e-mail address to what a link needs."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, max_length=300, **options)

    def to_python(self, value: Any) -> str:
        if not (typed := super().to_python(value)):
            return ""
        try:
            if "@" in typed and "/" not in typed:
                validate_email(mailbox := re.sub("(?i)^mailto:", "", typed))
                return f"mailto:{mailbox}"
            URLValidator(["http", "https"])(link := typed if "://" in typed else f"https://{typed}")
        except ValidationError:
            raise ValidationError("Type a web address or an e-mail address.") from None
        return link


class _ColourField(forms.CharField):
    """Cleans a colour to #rrggbb, and a blank to the usual one. It must stand out from `beside`."""

    widget = forms.ColorInput

    def __init__(self, usual: str, *, beside: str, advice: str) -> None:
        super().__init__(required=False, help_text=f"The usual one is {usual}.")
        self._usual, self._beside, self._advice = usual, beside, advice

    def to_python(self, value: Any) -> str:
        digits = (super().to_python(value) or self._usual).lower().removeprefix("#")
        if not re.fullmatch("([0-9a-f]{3}){1,2}", digits):
            raise ValidationError(f"Type a colour such as {self._usual}.")
        colour = "#" + (digits if len(digits) == 6 else "".join(digit * 2 for digit in digits))
        if colours.contrast(colour, self._beside) < colours.LEAST_CONTRAST:
            raise ValidationError(f"That would make text hard to read. Choose a {self._advice}.")
        return colour


class SiteForm(Action):
    title = "Site"
    template = "site"
    stale_notice = "Someone changed the site’s settings after you opened this page."

    name = _LineField(max_length=40)
    joining = _CodeField(label="Who may join", choices=_JOINING, help_text="Existing players stay.")
    language = _CodeField(
        choices=lambda: settings.LANGUAGES,
        help_text="For a browser that asks for none that the site has.",
    )
    logo = forms.FileField(
        required=False,
        help_text=f"{logos.RULE} It is shown on a dark background.",
        widget=forms.FileInput({"accept": ".png,.jpg,.jpeg,.webp", "onchange": _CHECK_SIZE}),
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)
    felt = _ColourField(_USUAL.felt, beside=colours.PRINT_ON_FELT, advice="darker felt")
    accent = _ColourField(_USUAL.accent, beside=colours.PANEL, advice="lighter accent")
    contact = _LinkField(help_text="A web address or an e-mail address.")
    house_rules = _LinkField()
    privacy = _LinkField()
    banner = _LineField(label="Text", required=False, max_length=200)
    banner_until = forms.DateField(
        label=f"Last day ({settings.TIME_ZONE})",
        required=False,
        help_text="With none, it stays until you remove it.",
        input_formats=["%Y-%m-%d"],
        error_messages={"invalid": "Type a date such as 2030-12-31."},
        widget=forms.DateInput({"type": "date"}),
    )

    def __init__(self, data: Any, *, only: Collection[str] = (), **options: Any) -> None:
        """With `only`, the other settings are neither asked for nor changed."""
        super().__init__(data, **options)
        self._new_logo: logos.Logo | None = None
        if only:
            self.fields = {key: self.fields[key] for key in (*only, "reason")}

    @property
    def sections(self) -> dict[str, list[forms.BoundField]]:
        return {heading: [self[key] for key in keys] for heading, keys in _SECTIONS.items()}

    def clean_logo(self) -> str:
        if upload := self.files.get("logo"):
            self._new_logo = logos.from_upload(upload)
        return self._new_logo.digest if self._new_logo else ""

    def clean_banner_until(self) -> str:
        return str(self.cleaned_data["banner_until"] or "")

    def clean(self) -> None:
        typed = self.cleaned_data
        if not (self._new_logo or typed.get("remove_logo")):
            typed.pop("logo", None)
        wanted = {**self.initial, **typed}
        is_new = any(wanted[key] != self.initial[key] for key in _SECTIONS["Banner"])
        until = wanted["banner_until"]
        if is_new and wanted["banner"] and until and until < clock.today().isoformat():
            raise ValidationError(f"The banner would never show, since its last day is {until}.")

    def revision(self) -> int:
        return SiteRecord.objects.values_list("revision", flat=True).first() or 0

    def stored(self) -> dict[str, Any]:
        return msgspec.structs.asdict(site_settings.read())

    def perform(self, actor: Player, reason: str) -> str:
        is_changed = self.save(reason, actor=actor, seen=self.revision_seen)
        return "The site’s settings are saved." if is_changed else "Nothing had changed."

    def save(
        self, reason: str, *, actor: Player | None = None, user: str = "", seen: int | None = None
    ) -> bool:
        """Stores and logs any changes, and returns whether there were any.

        `user` is the name of the system's user who ran `casino site`.
        """
        with unit_of_work() as work:
            casino = work.lock(CasinoStream, CASINO)
            record, _ = SiteRecord.objects.get_or_create(pk=1)
            before = self.stored()
            after = {key: self.cleaned_data.get(key, value) for key, value in before.items()}
            changes = [[key, before[key], after[key]] for key in after if after[key] != before[key]]
            if not changes:
                return False
            work.expect(seen, record.revision)
            record.values = msgspec.to_builtins(site_settings.SiteSettings(**after))
            record.revision += 1
            record.save()
            if after["logo"] != before["logo"]:
                logos.replace(self._new_logo)
            if after["joining"] != before["joining"]:
                # This change is also an event, so that the journal can keep a stricter setting
                # through a restore.
                work.run(casino, JoiningChanged(actor.pk if actor else None, "", after["joining"]))
            data = {"changes": changes, "user": user}
            kind = LogEntry.Kind.SITE_CHANGED
            LogEntry.objects.create(kind=kind, actor=actor, reason=reason, data=data)
        site_settings.forget()
        return True
