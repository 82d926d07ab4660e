"""Adjusts balances. A large adjustment waits for a second member of staff.

Every adjustment takes the casino's lock. Otherwise two made at once could each stay within the
daily amount that needs no approval, and together exceed it.
"""

from django.conf import settings
from django.db.models import QuerySet
from msgspec import json

from casino.console.access.rights import ADJUST_BALANCES
from casino.console.models import AdjustmentRequest, StaffMember
from casino.console.queries.stored import DAMAGE
from ledger import clock, store
from ledger.models import NotableEvent, Player
from ledger.refusals import Refusal, RefusedError
from ledger.stream import last_notable
from ledger.wallets.commands import Adjust
from ledger.wallets.events import BalanceAdjusted
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream, wallet_stream
from tables.blackjack.rules import CHIP
from tables.streams.casino import CASINO, CasinoStream
from tables.writing import cashier
from tables.writing.unit import unit_of_work

State = AdjustmentRequest.State


def waiting() -> QuerySet[AdjustmentRequest]:
    return AdjustmentRequest.objects.filter(state=State.WAITING)


def revision(player: int) -> int:
    return last_notable(wallet_stream(player), BalanceAdjusted.type)


def can_be_approved(actor: int, player: int) -> bool:
    others = StaffMember.objects.filter(is_active=True).exclude(id__in=[actor, player])
    return any(member.has_perm(ADJUST_BALANCES) for member in others)


def adjust_or_ask(
    player: int, cents: int, actor: int, reason: str, round: str | None, seen: int | None = None
) -> WalletState | AdjustmentRequest:
    with unit_of_work() as work:
        work.lock(CasinoStream, CASINO)
        wallet, command = work.lock(WalletStream, player), Adjust(cents, actor, reason, round)
        work.expect(seen, revision(player))
        if request := waiting().filter(player_id=player).first():
            # A waiting request blocks others, or two cashiers could both pay one complaint.
            raise _declined(f"{request}, for this player, must be approved or refused first.")
        is_large = abs(cents) + _moved_alone(actor, player) > settings.APPROVAL_CHIPS * CHIP
        if not (is_large and can_be_approved(actor, player)):
            work.run(wallet, command)
            return wallet.state
        # This raises if the wallet would refuse, so no one is asked to approve in vain.
        wallet.decide(command, clock.now())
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
    with unit_of_work() as work:
        work.lock(CasinoStream, CASINO)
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
    """The larger of two sums of unapproved cents in 24 hours: the member's, and the wallet's."""
    rows = NotableEvent.objects.filter(type=BalanceAdjusted.type, at__gt=clock.now() - clock.DAY)
    amounts = {(row.stream, row.version): row.amount for row in rows}
    payloads = {(entry.stream, entry.version): entry.payload for entry in store.read_each(amounts)}
    by_member = on_wallet = 0
    for (stream, version), cents in amounts.items():
        try:
            event = json.decode(payloads[stream, version], type=BalanceAdjusted)
            is_alone, is_theirs = not event.approver, event.actor == actor
        except DAMAGE:
            is_alone = is_theirs = True  # Damage must not let anyone move more without approval.
        if is_alone:
            by_member += abs(cents) if is_theirs else 0
            on_wallet += abs(cents) if stream == wallet_stream(player) else 0
    return max(by_member, on_wallet)


def _declined(message: str) -> RefusedError:
    return RefusedError(Refusal("bad_input", message))
