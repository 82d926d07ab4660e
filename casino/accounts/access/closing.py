"""Closes an account. The ledger holds only the player's id, so nothing in it is erased."""

import secrets
from contextlib import suppress

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from casino.accounts.access import lockout, sign_ins
from casino.accounts.models import NameSkeleton, Note, WithdrawnName
from casino.models import DailyResult
from ledger.models import Player, Stack
from ledger.refusals import unless_already_so
from ledger.wallets import commands
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream
from tables.models import ApiToken, CourseResult, Incident, ShareLink
from tables.writing.unit import unit_of_work

STAFF_ACCOUNT = gettext_lazy("A staff account is managed in the console.")


def require_own_to_close(player: Player) -> None:
    if player.is_staff:
        raise ValidationError(STAFF_ACCOUNT)
    if player.is_outside:
        # The product that sent them would otherwise create them again, without their limits.
        raise ValidationError(_("To close your account, ask the site or app that sent you here."))


def close(player: Player) -> None:
    """Closes a player's account at their own request."""
    require_own_to_close(player)
    with unit_of_work() as work:
        wallet = work.lock(WalletStream, player.pk).state
        if wallet.terms.suspended:
            raise ValidationError(_("You cannot close your account while it is suspended."))
        if has_chips_on_a_table(wallet):
            raise ValidationError(
                _("You have chips on a table. Finish the round or take your bets back first.")
            )
        with unless_already_so():  # Another tab has just closed the account.
            close_regardless(player, player.pk)


def has_chips_on_a_table(wallet: WalletState) -> bool:
    return bool(wallet.held) or Stack.objects.filter(player=wallet.player, held__gt=0).exists()


def close_regardless(player: Player, actor: int | None) -> None:
    """Closes an account without the checks that `close` makes of a player's own request."""
    with unit_of_work() as work:
        work.run(work.lock(WalletStream, player.pk), commands.Close(actor))
        with suppress(ObjectDoesNotExist):
            player.outside.delete()
        placeholder = f"closed-{secrets.token_hex(5)}"
        replace_in_logs(player, placeholder)
        for model in (ApiToken, DailyResult, ShareLink, NameSkeleton, Note, WithdrawnName):
            model.objects.filter(player=player).delete()
        sign_ins.end_all(player)
        player.username, player.is_active, player.last_login = placeholder, False, None
        player.email = player.first_name = player.last_name = ""
        player.counts_cards = False
        player.set_unusable_password()
        player.save()
        # A course result can arrive until the save locks the player's row, so these are deleted
        # last.
        CourseResult.objects.filter(player=player).delete()


def replace_in_logs(player: Player, name: str) -> None:
    """Replaces the player's name in logs. Call it before renaming, since it finds the old name."""
    lockout.clear(player)
    Incident.objects.filter(subject=player.username).update(subject=name)
    LogEntry.objects.filter(
        content_type=ContentType.objects.get_for_model(Player), object_id=str(player.pk)
    ).update(object_repr=name)
