from typing import Any

from django import template

from casino.accounts import sitting
from ledger import clock
from ledger.models import Player
from ledger.wallets.stream import read_purse

register = template.Library()


@register.inclusion_tag("accounts/meter.html")
def meter(player: Player) -> dict[str, Any]:
    """The balance, time played and net result, which every page shows."""
    purse = read_purse(player.pk)
    seconds, net = sitting.current(player.pk, clock.now())
    minutes = (seconds or 0) // 60
    return {
        "purse": purse,
        "worth": purse.balance + purse.held,
        "seconds": seconds,
        "time_played": f"{minutes // 60}:{minutes % 60:02}:{(seconds or 0) % 60:02}",
        "net": net,
    }
