"""Actions on a player's wallet."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from casino.accounts.forms.protection import ChipsField
from casino.console.forms.actions import Action
from casino.console.forms.fields import SignedChipsField
from casino.console.queries.wallets import last_adjustment
from casino.console.wording import LIMIT_LABELS
from ledger.models import Player
from ledger.wallets import cashier, protection
from ledger.wallets.stream import locked_wallet, read_wallet_state
from tables.models import Round, Seat
from tables.wording.amounts import chips

_OWN_REASON = "Kept for ever in the player’s wallet, where they can read it. Name no one in it."


class Adjust(Action):
    button = "Adjust the balance"
    reason_help = _OWN_REASON
    amount = SignedChipsField(help_text="In chips: 25 gives, and -12.50 takes away.")
    round = forms.CharField(
        required=False, max_length=80, help_text="If it settles a dispute, the round’s id."
    )
    seen = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: Any, player: Player, round: str) -> None:
        self.player, self.title = player, f"Adjust the balance of {player}"
        self.notice = f"The balance is now {chips(read_wallet_state(player.pk).balance)} chips."
        super().__init__(data, initial={"round": round, "seen": last_adjustment(player.pk)})

    def clean_amount(self) -> int:
        if not self.cleaned_data["amount"]:
            raise ValidationError("An adjustment of nothing changes nothing.")
        return int(self.cleaned_data["amount"])

    def clean_round(self) -> str | None:
        if not (typed := self.cleaned_data["round"].lower()):
            return None
        round = Round.objects.filter(id=typed).first()
        if round is None:
            raise ValidationError("No round with that id has ended.")
        if not Seat.objects.filter(table=round.table, number=round.number, player=self.player):
            raise ValidationError("The player had no stake in that round.")
        return round.id

    def perform(self, actor: Player, reason: str) -> str:
        data, player = self.cleaned_data, self.player.pk
        # Checking under the wallet's lock means that a double click, or two cashiers who handle the
        # same complaint, pay only once.
        with locked_wallet(player):
            if (latest := last_adjustment(player)) != data["seen"]:
                self.refill(seen=latest)
                raise ValidationError(
                    "This balance was adjusted after you opened the form. "
                    "Check the statement, and send the form again only if this one is still due."
                )
            wallet_state = cashier.adjust(player, data["amount"], actor.pk, reason, data["round"])
        moved = chips(data["amount"], signed=True)
        return f"Adjusted by {moved} chips. The balance is now {chips(wallet_state.balance)}."


class Suspend(Action):
    reason_help = _OWN_REASON

    def __init__(self, data: Any, player: Player, suspended: bool) -> None:
        self.player, self.suspended, self.grave = player, suspended, suspended
        self.button = "Suspend" if suspended else "Lift the suspension"
        self.title = f"{self.button} {'' if suspended else 'of '}{player}"
        if suspended:
            self.notice = "They can stake nothing more until it is lifted. Their chips stay theirs."
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        protection.set_suspended(self.player.pk, self.suspended, actor.pk, reason)
        return f"{self.player} is {'suspended' if self.suspended else 'no longer suspended'}."


class SetLimits(Action):
    button = "Set the limits"
    notice = (
        "The stricter of these and the player’s own applies. A tighter limit starts at once; "
        "a looser one, or none, waits 48 hours."
    )
    reason_help = _OWN_REASON

    def __init__(self, data: Any, player: Player) -> None:
        self.player, self.title = player, f"Daily limits for {player}"
        limits = read_wallet_state(player.pk).terms.limits
        self.current = {each.kind: each.value for each in limits if each.setter == "operator"}
        super().__init__(data, initial=self.current)
        for kind, label in LIMIT_LABELS.items():
            self.fields[kind] = ChipsField(
                label=label, required=False, help_text="In chips. Leave it empty for none."
            )
        self.order_fields(LIMIT_LABELS)

    def perform(self, actor: Player, reason: str) -> str:
        values = {kind: self.cleaned_data[kind] for kind in LIMIT_LABELS}
        if all(value == self.current.get(kind) for kind, value in values.items()):
            raise ValidationError("Those are the limits already.")
        protection.set_limits(self.player.pk, values, "operator", actor.pk, reason)
        return "The limits are recorded."
