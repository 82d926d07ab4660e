"""Daily limits and breaks."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from ledger.wallets.decide import MOST_CENTS
from tables.blackjack.rules import CHIP
from tables.wording.amounts import chips
from tables.wording.wallets import LIMIT_LABELS

LONGEST_BREAK_DAYS = 1827
# A dot or a comma is a thousands separator before three digits, and a decimal point before one or
# two.
_AMOUNT = re.compile(
    r"(?P<whole>[0-9]{0,15}|[1-9][0-9]{0,2}(?P<mark>[ ,.'’])[0-9]{3}(?:(?P=mark)[0-9]{3}){0,4})"
    r"(?:(?!(?P=mark))[.,](?P<cents>[0-9]{1,2}))?"
)


class ChipsField(forms.CharField):
    """Chips as people type them (1,000.50 or 1 000,50), cleaned to cents."""

    widget = forms.TextInput({"inputmode": "decimal", "autocomplete": "off"})

    def prepare_value(self, value: Any) -> Any:
        return chips(value) if isinstance(value, int) else value

    def clean(self, value: Any) -> int | None:
        typed = unicodedata.normalize("NFKC", super().clean(value))
        if not typed:
            return None
        amount = _AMOUNT.fullmatch(typed)
        if amount is None:
            raise ValidationError(_("Enter a number of chips, such as 250 or 12.50."))
        whole = re.sub(r"\D", "", amount["whole"])
        cents = int(Decimal(f"{whole}.{amount['cents'] or 0}") * CHIP)
        if cents > MOST_CENTS:
            raise ValidationError(_("Enter at most %(most)s.") % {"most": chips(MOST_CENTS)})
        return cents


class LimitsForm(forms.Form):
    daily_stake = ChipsField(
        label=LIMIT_LABELS["daily_stake"],
        help_text=_("All that you stake in a day, with doubles, splits and insurance."),
        show_hidden_initial=True,
        required=False,
    )
    daily_loss = ChipsField(
        label=LIMIT_LABELS["daily_loss"],
        help_text=_("How far down you may be in a day. Chips on a table count as lost."),
        show_hidden_initial=True,
        required=False,
    )

    def was_edited(self, kind: str) -> bool:
        """Compares with what the page showed, because the limit may have changed since."""
        if self[kind].html_initial_name in self.data:
            return kind in self.changed_data
        return kind in self.data


class BreakForm(forms.Form):
    days = forms.TypedChoiceField(
        label=_("For how long"),
        coerce=int,
        choices=[
            (_("A break"), [(1, _("24 hours")), (7, _("7 days")), (30, _("30 days"))]),
            (
                _("Self-exclusion"),
                [(183, _("6 months")), (366, _("1 year")), (LONGEST_BREAK_DAYS, _("5 years"))],
            ),
        ],
    )
    confirm = forms.BooleanField(label=_("I understand that I cannot end it early."))
