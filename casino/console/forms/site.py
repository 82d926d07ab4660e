"""The one form for the site's own settings, which the Site page and `casino site` both fill."""

import unicodedata
from collections.abc import Collection
from typing import Any

import msgspec
from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError

from casino import site_settings
from casino.console.forms.actions import Action
from casino.console.models import LogEntry
from casino.models import SiteRecord
from ledger.models import Player
from tables.writing.unit import unit_of_work

_JOINING = {
    "open": "Anyone with the address",
    "invitation": "Only people with an invitation",
    "outside": "Only through the operator’s API",
}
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


class SiteForm(Action):
    title = "Site"
    stale_notice = "Someone changed the site’s settings after you opened this page."

    name = _LineField(max_length=40)
    joining = _CodeField(label="Who may join", choices=_JOINING, help_text="Existing players stay.")
    language = _CodeField(
        choices=lambda: settings.LANGUAGES,
        help_text="For a browser that asks for none that the site has.",
    )

    def __init__(self, data: Any, *, only: Collection[str] = (), **options: Any) -> None:
        """With `only`, the other settings are neither asked for nor changed."""
        super().__init__(data, **options)
        if only:
            self.fields = {key: self.fields[key] for key in (*only, "reason")}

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
        """Stores and logs what differs, and says if anything did. `user` is the system's."""
        with unit_of_work() as work:
            record, _ = SiteRecord.objects.select_for_update().get_or_create(pk=1)
            before = self.stored()
            after = {key: self.cleaned_data.get(key, value) for key, value in before.items()}
            changes = [[key, before[key], after[key]] for key in after if after[key] != before[key]]
            if not changes:
                return False
            work.expect(seen, record.revision)
            record.values = msgspec.to_builtins(site_settings.SiteSettings(**after))
            record.revision += 1
            record.save()
            data = {"changes": changes, "user": user}
            kind = LogEntry.Kind.SITE_CHANGED
            LogEntry.objects.create(kind=kind, actor=actor, reason=reason, data=data)
        site_settings.forget()
        return True
