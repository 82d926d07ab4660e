"""Actions on a player's account itself: its name, and closing it."""

import secrets
import zlib
from typing import Any

from django.core.exceptions import ValidationError

from casino.accounts.access import closing, names
from casino.accounts.access.spelling import skeleton
from casino.accounts.forms.identity import NameField, OffersFreeName
from casino.accounts.models import WithdrawnName
from casino.console.forms.actions import Action
from casino.console.models import LogEntry
from casino.console.templatetags.console import kind
from ledger import clock
from ledger.models import Player
from ledger.wallets.stream import WalletStream
from tables.writing.unit import unit_of_work

_OUT_OF_REACH = {
    "staff": "A member of staff is managed under Staff.",
    "closed": "This account is closed.",
    "bot": "This is a bot, and not a person’s account.",
    "API key": "A key is managed under API keys.",
}


class _OnAccount(Action):
    player: Player
    title_before_name = ""
    stale_notice = "This player was renamed, or signed up, after you opened the form."

    def __init__(self, data: Any, player: Player) -> None:
        self.player, self.title = player, f"{self.title_before_name} {player}"
        super().__init__(data)

    def revision(self) -> int:
        """A name is in no event, so a checksum of the account stands for its revision."""
        player = Player.objects.get(pk=self.player.pk)
        return zlib.crc32(f"{kind(player)} {player.username}".encode())

    def perform(self, actor: Player, reason: str) -> str:
        with unit_of_work() as work:
            wallet = work.lock(WalletStream, self.player.pk)
            self.player.refresh_from_db()
            if refusal := _OUT_OF_REACH.get(kind(self.player)):
                raise ValidationError(refusal)
            work.expect(self.revision_seen, self.revision())
            # The log is kept for ever, so an entry never holds a name.
            entry = LogEntry(actor=actor, subject=self.player, reason=reason)
            done = self.change(wallet, entry)
            entry.save()
        return done

    def change(self, wallet: WalletStream, entry: LogEntry) -> str:
        """Acts under the wallet's lock, completes the log's entry, and says what was done."""
        raise NotImplementedError


def _replace_name(player: Player, name: str) -> None:
    if old := names.chosen_by(player):
        WithdrawnName.objects.get_or_create(player=player, outline=skeleton(old))
    WithdrawnName.objects.filter(player=player, outline=skeleton(name)).delete()
    closing.replace_in_logs(player, name)
    names.give(player, name)


def _signing_in(player: Player) -> str:
    if kind(player) != "account":
        return ""
    return f" They now sign in as {player}, with the same password, so tell them."


class Rename(OffersFreeName, _OnAccount):
    title_before_name = button = "Rename"
    notice = (
        "The new name shows everywhere, in past rounds too. Anyone else may then take the old one, "
        "but this player may not."
    )
    username = NameField(label="New name", max_length=names.LONGEST)

    def __init__(self, data: Any, player: Player) -> None:
        super().__init__(data, player)
        self.fields["username"].widget.attrs["autocomplete"] = "off"

    def change(self, wallet: WalletStream, entry: LogEntry) -> str:
        name = self.cleaned_data["username"]
        if name == self.player.username:
            raise ValidationError("That is their name already.")
        names.check(name, self.player)
        if names.stand_in_number(name):
            raise names.taken()
        _replace_name(self.player, name)
        entry.kind = LogEntry.Kind.RENAMED_BY_STAFF
        return f"The player is renamed.{_signing_in(self.player)}"


class FreeName(_OnAccount):
    title_before_name = button = "Free the name"
    grave = True
    notice = (
        "They keep their chips, and go by their number until they get another name. Anyone else "
        "may then take this one, but they may not."
    )

    def change(self, wallet: WalletStream, entry: LogEntry) -> str:
        if not names.chosen_by(self.player):
            raise ValidationError("This player has no name to free.")
        prefix = "guest" if self.player.is_guest else "player"
        _replace_name(self.player, f"{prefix}-{secrets.token_hex(5)}")
        entry.kind = LogEntry.Kind.NAME_FREED
        return f"The name is free.{_signing_in(self.player)}"


class CloseAccount(_OnAccount):
    title_before_name, button, grave = "Close the account of", "Close the account", True
    notice = (
        "This cannot be undone. They are signed out, and their name, e-mail address and your notes "
        "are erased. Their chips and rounds stay in the ledger, under their number."
    )

    def change(self, wallet: WalletStream, entry: LogEntry) -> str:
        if self.player.is_outside and wallet.state.terms.excluded(clock.now()):
            raise ValidationError(
                "Their product could make them again at once, without this break or suspension. "
                "Close the account once that has ended."
            )
        if closing.has_chips_on_a_table(wallet.state):
            raise ValidationError(
                "They have chips on a table. Suspend them, and try again when the round has ended."
            )
        entry.kind = LogEntry.Kind.REASON_GIVEN
        entry.stream, entry.version = wallet.name, wallet.version + 1
        closing.close_regardless(self.player, entry.actor_id)
        return "The account is closed, and its name is erased."
