"""Adjusts balances. A large adjustment waits for a second member of staff.

All of it happens under the casino's lock, so two requests cannot both fit under one day's amount.
"""

from django.conf import settings
from django.db.models import QuerySet
from msgspec import json

from casino.console.access.rights import ADJUST_BALANCES
from casino.console.models import AdjustmentRequest, StaffMember
from ledger import clock, store
from ledger.models import NotableEvent, Player
from ledger.wallets import cashier
from ledger.wallets.events import BalanceAdjusted
from ledger.wallets.state import WalletState
from ledger.wallets.stream import read_wallet_state, wallet_stream
from tables.blackjack.rules import CHIP
from tables.streams.casino import locked_casino

State = AdjustmentRequest.State


def waiting() -> QuerySet[AdjustmentRequest]:
    return AdjustmentRequest.objects.filter(state=State.WAITING)


def adjust_or_ask(
    player: int, cents: int, actor: int, reason: str, round: str | None
) -> WalletState | AdjustmentRequest:
    with locked_casino():
        if request := waiting().filter(player_id=player).first():
            # Otherwise two cashiers who handle one complaint could both pay it.
            raise _declined(f"{request}, for this player, must be approved or refused first.")
        is_large = abs(cents) + _moved_alone(actor, player) > settings.APPROVAL_CHIPS * CHIP
        others = StaffMember.objects.filter(is_active=True).exclude(id__in=[actor, player])
        if not (is_large and any(member.has_perm(ADJUST_BALANCES) for member in others)):
            return cashier.adjust(player, cents, actor, reason, round)
        cashier.check_adjustment(read_wallet_state(player), cents, actor)
        return AdjustmentRequest.objects.create(
            at=clock.now(),
            actor_id=actor,
            player_id=player,
            amount=cents,
            reason=reason,
            round=round or "",
        )


def decide(request_id: int, decider: Player, reason: str, *, approved: bool) -> None:
    """Approves or refuses a request. Its requester may refuse it, which withdraws it."""
    with locked_casino():
        request = AdjustmentRequest.objects.get(id=request_id)
        if request.state != State.WAITING:
            raise _declined(f"{request.decider} has already {request.state} this request.")
        if decider.pk == request.player_id:
            raise _declined("No one may decide on their own wallet.")
        if approved:
            if not request.actor.has_perm(ADJUST_BALANCES):
                raise _declined(f"{request.actor} may no longer adjust balances. Refuse it.")
            cashier.adjust(
                request.player_id,
                request.amount,
                request.actor_id,
                request.reason,
                request.round or None,
                approver=decider.pk,
            )
        request.state = State.APPROVED if approved else State.REFUSED
        request.decided_at, request.decider, request.decider_reason = clock.now(), decider, reason
        request.save()


def _moved_alone(actor: int, player: int) -> int:
    """The cents moved without approval in 24 hours, by the member or on the wallet if more."""
    rows = NotableEvent.objects.filter(type=BalanceAdjusted.type, at__gt=clock.now() - clock.DAY)
    by_member = on_wallet = 0
    for entry in store.read_each(rows.values_list("stream", "version")):
        event = json.decode(entry.payload, type=BalanceAdjusted)
        if not event.approver:
            by_member += abs(event.amount) if event.actor == actor else 0
            on_wallet += abs(event.amount) if entry.stream == wallet_stream(player) else 0
    return max(by_member, on_wallet)


def _declined(message: str) -> cashier.DeclinedError:
    return cashier.DeclinedError("bad_input", message)
