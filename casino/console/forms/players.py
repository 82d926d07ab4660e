"""Actions on a player's wallet and account."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from casino.accounts.access import guest_links
from casino.accounts.access.reset_tokens import ResetTokens
from casino.accounts.forms.protection import ChipsField
from casino.accounts.models import Note
from casino.console import adjusting
from casino.console.forms.actions import Action
from casino.console.forms.fields import SignedChipsField
from casino.console.models import AdjustmentRequest, LogEntry
from casino.console.queries.wallets import limits_asked
from casino.console.templatetags.console import kind
from ledger import clock
from ledger.models import Player
from ledger.wallets.stream import WalletStream, read_wallet_state
from tables.models import Round, Seat
from tables.wording.amounts import chips
from tables.wording.wallets import LIMIT_LABELS
from tables.writing import protection
from tables.writing.unit import unit_of_work

_OWN_REASON = "Kept for ever in the player’s wallet, where they can read it. Name no one in it."


class Adjust(Action):
    button = "Adjust the balance"
    reason_help = _OWN_REASON
    stale_notice = "This balance was adjusted after you opened the form: check the statement."
    amount = SignedChipsField(help_text="In chips: 25 gives, and -12.50 takes away.")
    round = forms.CharField(
        required=False, max_length=80, help_text="If it settles a dispute, the round’s id."
    )

    def __init__(self, data: Any, player: Player, round: str, actor: Player) -> None:
        self.player, self.title = player, f"Adjust the balance of {player}"
        approval = (
            f"Above {settings.APPROVAL_CHIPS:,} chips in 24 hours, a second member must approve."
            if adjusting.can_be_approved(actor.pk, player.pk)
            else "No other member may approve it, so it is made at once, whatever its size."
        )
        balance = chips(read_wallet_state(player.pk).balance)
        self.notice = f"The balance is now {balance} chips. {approval}"
        super().__init__(data, initial={"round": round})

    def revision(self) -> int:
        return adjusting.revision(self.player.pk)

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
        if round.book:
            raise ValidationError("That round was played with a room’s chips, not the house’s.")
        if not Seat.objects.filter(table=round.table, number=round.number, player=self.player):
            raise ValidationError("The player had no stake in that round.")
        return round.id

    def perform(self, actor: Player, reason: str) -> str:
        data, player = self.cleaned_data, self.player.pk
        result = adjusting.adjust_or_ask(
            player, data["amount"], actor.pk, reason, data["round"], self.revision_seen
        )
        moved = chips(data["amount"], signed=True)
        if isinstance(result, AdjustmentRequest):
            return f"Nothing has moved yet: a second member must approve these {moved} chips."
        return f"Adjusted by {moved} chips. The balance is now {chips(result.balance)}."


class Suspend(Action):
    reason_help = _OWN_REASON

    def __init__(self, data: Any, player: Player, suspended: bool) -> None:
        self.player, self.suspended, self.grave = player, suspended, suspended
        self.button = "Suspend" if suspended else "Lift the suspension"
        self.title = f"{self.button} {'' if suspended else 'of '}{player}"
        if suspended:
            self.notice = "They can stake nothing more until it is lifted. Their chips stay theirs."
        super().__init__(data)

    def revision(self) -> int:
        return protection.revision(self.player.pk)

    def perform(self, actor: Player, reason: str) -> str:
        wallet = protection.set_suspended(
            self.player.pk, self.suspended, actor.pk, reason, seen=self.revision_seen
        )
        if wallet.terms.suspended and not self.suspended:
            return (
                f"Staff’s suspension is lifted, but {self.player} is still suspended by an API key."
            )
        return f"{self.player} is {'suspended' if self.suspended else 'no longer suspended'}."


class SetLimits(Action):
    button = "Set the limits"
    notice = (
        "The strictest of these, the player’s own and an API key’s applies. A tighter limit "
        "starts at once; "
        "a looser one, or none, waits 48 hours."
    )
    reason_help = _OWN_REASON

    def __init__(self, data: Any, player: Player) -> None:
        self.player, self.title = player, f"Daily limits for {player}"
        super().__init__(data)
        for name, label in LIMIT_LABELS.items():
            self.fields[name] = ChipsField(
                label=label, required=False, help_text="In chips. Leave it empty for none."
            )
        self.order_fields(LIMIT_LABELS)

    def revision(self) -> int:
        return protection.revision(self.player.pk)

    def stored(self) -> dict[str, Any]:
        asked = limits_asked(read_wallet_state(self.player.pk).terms, "operator")
        return {kind: asked[kind] for kind in LIMIT_LABELS}

    def perform(self, actor: Player, reason: str) -> str:
        values = {kind: self.cleaned_data[kind] for kind in LIMIT_LABELS}
        protection.set_limits(
            self.player.pk, values, "operator", actor.pk, reason, self.revision_seen
        )
        return "The limits are recorded."


class Decide(Action):
    """Approves or refuses a large adjustment."""

    def __init__(self, data: Any, request: AdjustmentRequest, approved: bool) -> None:
        self.request, self.approved, self.grave = request, approved, not approved
        self.button = "Approve" if approved else "Refuse"
        self.title = f"{self.button} request {request.pk}"
        self.change = f"{chips(request.amount, signed=True)} chips for {request.player}"
        self.notice = f"{request.actor} asks for {self.change}: “{request.reason}”"
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        adjusting.decide(self.request.pk, actor, reason, approved=self.approved)
        return f"You {'approved' if self.approved else 'refused'} {self.change}."


NO_RESET_LINK = {
    "staff": "A member of staff gets no link. An administrator resets their sign-in, under Staff.",
    "closed": "This account is closed.",
    "bot": "A bot has no password.",
    "outside": "An outside player has no password. The product that made them signs them in.",
    "API key": "A key has no password.",
}


class AddNote(Action):
    button = "Add the note"
    reason_help = "All staff can read it, and the player cannot. Closing the account erases it."
    reason = forms.CharField(label="Note", max_length=2000, widget=forms.Textarea({"rows": 5}))

    def __init__(self, data: Any, player: Player) -> None:
        self.player, self.title = player, f"A note on {player}"
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        # The note keeps its line breaks, which were tidied out of the `reason` argument.
        text = self.cleaned_data["reason"]
        # Closing an account erases its notes under this lock, so none can be added afterwards.
        with unit_of_work() as work:
            work.lock(WalletStream, self.player.pk)
            self.player.refresh_from_db()
            if kind(self.player) == "closed":
                raise ValidationError("This account is closed, so nothing is kept about it.")
            Note.objects.create(player=self.player, author=actor, at=clock.now(), text=text)
        return "The note is added."


class GiveResetLink(Action):
    button, grave = "Make the link", True

    def __init__(self, data: Any, player: Player) -> None:
        self.player, self.title = player, f"A reset link for {player}"
        effect = "The old password works until the link is used."
        if player.is_guest:
            self.title = f"A link back to the chips of {player}"
            effect = "It signs one browser in as this guest, and signs out any other."
        self.notice = (
            "Whoever opens the link can take over this account, so first make sure who is asking. "
            f"{effect}"
        )
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        """Returns the link's path. An account's is the one that a reset by e-mail would send."""
        if refusal := NO_RESET_LINK.get(kind(self.player)):
            raise ValidationError(refusal)
        is_guest = self.player.is_guest
        given = LogEntry.Kind.GUEST_LINK_GIVEN if is_guest else LogEntry.Kind.RESET_LINK_GIVEN
        LogEntry.objects.create(kind=given, actor=actor, subject=self.player, reason=reason)
        if is_guest:
            return guest_links.path_for(self.player)
        id = urlsafe_base64_encode(str(self.player.pk).encode())
        token = ResetTokens().make_token(self.player)
        return reverse("password_reset_confirm", args=[id, token])
