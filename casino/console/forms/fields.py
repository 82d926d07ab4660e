"""Amounts, moments and players, as people type them."""

import re
from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError

from casino.accounts.access import names
from casino.accounts.forms.protection import ChipsField
from casino.console.queries.search import players_called
from ledger import clock
from ledger.models import Player


class SignedChipsField(ChipsField):
    # This is a text input, because a phone's keypad of digits has no minus sign.
    widget = forms.TextInput({"autocomplete": "off"})

    def clean(self, value: Any) -> int | None:
        typed = (value or "").strip()
        # "1.500" could mean 1.5 or 1500, and a wrong guess would pay a thousand times too much.
        if re.fullmatch(r"[^.,]*\.[0-9]{3}", typed):
            raise ValidationError("That dot could mark cents or thousands. Type it another way.")
        sign = typed[:1] if typed.startswith(("+", "-", "−")) else ""
        cents = super().clean(typed.removeprefix(sign))
        return -cents if cents and sign in ("-", "−") else cents


class PlayerField(forms.CharField):
    """Cleans a whole name, or what the search box finds one player by, to that player."""

    def clean(self, value: Any) -> Player | None:
        if not (typed := super().clean(value)):
            return None
        found = players_called(typed)
        if len(found) == 1 or names.holder(typed) in found[:1]:
            return found[0]
        if not found:
            raise ValidationError("No player has that name.")
        some = ", ".join(f"{player} (#{player.pk})" for player in found[:5])
        raise ValidationError(f"Several players match, such as {some}. Type one’s name or number.")


class MomentField(forms.DateTimeField):
    """Cleans a local time to microseconds. With `through`, it gives the end of that second."""

    widget = forms.DateTimeInput({"type": "datetime-local", "step": 1}, "%Y-%m-%dT%H:%M:%S")

    def __init__(self, label: str, *, through: bool = False, required: bool = False) -> None:
        super().__init__(label=f"{label} ({settings.TIME_ZONE})", required=required)
        self._through = through

    def clean(self, value: Any) -> int | None:
        moment: datetime | None = super().clean(value)
        if moment is None:
            return None
        if not 1970 <= moment.year <= 9000:
            raise ValidationError("Type a year from 1970 to 9000.")
        rest = clock.SECOND - 1 if self._through and not moment.microsecond else 0
        return clock.from_datetime(moment) + rest
