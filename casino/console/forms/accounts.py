"""Actions on a player's account, which stay outside the ledger."""

from typing import Any

from django import forms
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from casino.accounts.models import Note
from casino.console.forms.actions import Action
from casino.console.models import ResetLink
from casino.console.templatetags.console import kind
from ledger import clock
from ledger.models import Player
from ledger.wallets.stream import WalletStream
from tables.writing.unit import unit_of_work

NO_RESET_LINK = {
    "staff": "A member of staff gets no link. An administrator resets their sign-in, under Staff.",
    "closed": "This account is closed.",
    "bot": "A bot has no password.",
    "guest": "A guest has no password.",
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
        text = self.cleaned_data["reason"]  # With its line breaks, which `reason` has lost.
        # Closing takes this lock too, so no note can slip in after the others are erased.
        with unit_of_work() as work:
            work.lock(WalletStream, self.player.pk)
            self.player.refresh_from_db()
            if kind(self.player) == "closed":
                raise ValidationError("This account is closed, so nothing is kept about it.")
            Note.objects.create(player=self.player, author=actor, at=clock.now(), text=text)
        return "The note is added."


class GiveResetLink(Action):
    button, grave = "Make the link", True
    notice = (
        "Whoever opens the link can take over this account, so first make sure who is asking. "
        "The old password works until the link is used."
    )

    def __init__(self, data: Any, player: Player) -> None:
        self.player, self.title = player, f"A reset link for {player}"
        super().__init__(data)

    def perform(self, actor: Player, reason: str) -> str:
        """Returns the link's path. It is the one that a reset by e-mail would send."""
        if refusal := NO_RESET_LINK.get(kind(self.player)):
            raise ValidationError(refusal)
        ResetLink.objects.create(at=clock.now(), actor=actor, reason=reason, player=self.player)
        id = urlsafe_base64_encode(str(self.player.pk).encode())
        token = default_token_generator.make_token(self.player)
        return reverse("password_reset_confirm", args=[id, token])
