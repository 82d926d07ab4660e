"""What the feed says of a wallet's events. It never gives staff's names or reasons."""

from ledger import clock, feed
from ledger.models import Player
from ledger.wallets import events as e


def publish(player: int, event: e.Event, at: int) -> None:
    """Only the wallets of players who were made through the operator's API are in the feed."""
    item = _item(event)
    if item and Player.objects.filter(pk=player, is_outside=True).exists():
        kind, data = item
        feed.publish(kind, at, {"player": player, **data})


def _item(event: e.Event) -> tuple[str, dict[str, object]] | None:
    match event:
        case e.BalanceAdjusted():
            return "balance.adjusted", {"amount": event.amount, "balance": event.balance}
        case e.ChipsTransferred():
            return "chips.transferred", {
                "reference": event.reference,
                "amount": event.amount,
                "balance": event.balance,
            }
        case e.LimitSet():
            return "limit.set", {
                "kind": event.kind,
                "setter": event.setter,
                "value": event.value,
                "effective_at": clock.iso(event.effective_at),
            }
        case e.BreakTaken():
            return "break.taken", {"until": clock.iso(event.until)}
        case e.SuspensionChanged():
            return "suspension.changed", {"suspended": event.suspended}
    return None
