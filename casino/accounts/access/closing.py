"""Closes an account. The ledger holds only the player's id, and is left as it is."""

import secrets
from contextlib import suppress

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from casino.accounts.access import lockout, sign_ins
from casino.accounts.models import NameSkeleton, Note
from ledger import clock
from ledger.models import Player, Stack
from ledger.wallets.state import WalletState
from ledger.wallets.stream import locked_wallet
from tables.models import ApiToken, Incident, ShareLink
from tables.wording.times import moment

STAFF_ACCOUNT = gettext_lazy("A staff account is managed in the console.")


def close(player: Player) -> None:
    if player.is_staff:
        raise ValidationError(STAFF_ACCOUNT)
    with locked_wallet(player.pk) as wallet:
        if wallet.state.held or Stack.objects.filter(player=player, held__gt=0).exists():
            raise ValidationError(
                _("You have chips on a table. Finish the round or take your bets back first.")
            )
        if player.is_outside:
            _forget_outside_id(player, wallet.state)
        placeholder = f"closed-{secrets.token_hex(5)}"
        _erase_from_logs(player, placeholder)
        for model in (ApiToken, ShareLink, NameSkeleton, Note):
            model.objects.filter(player=player).delete()
        sign_ins.end_all(player)
        player.username, player.is_active, player.last_login = placeholder, False, None
        player.email = player.first_name = player.last_name = ""
        player.set_unusable_password()
        player.save()


def _forget_outside_id(player: Player, wallet: WalletState) -> None:
    """It is refused during a break, since the id could then make a new player without one."""
    if wallet.terms.break_until > clock.now():
        sentence = _("You can close your account when your break ends, on %(until)s.")
        raise ValidationError(sentence % {"until": moment(wallet.terms.break_until)})
    with suppress(ObjectDoesNotExist):  # Another tab has just closed the account.
        player.outside.delete()


def _erase_from_logs(player: Player, placeholder: str) -> None:
    lockout.clear(player)
    Incident.objects.filter(subject=player.username).update(subject=placeholder)
    LogEntry.objects.filter(
        content_type=ContentType.objects.get_for_model(Player), object_id=str(player.pk)
    ).update(object_repr=placeholder)
