from django import template

from casino.accounts.access import earlier_players
from casino.models import DailyResult
from casino.website import daily_ten
from ledger import clock
from ledger.wallets.stream import read_wallet_state

register = template.Library()


@register.simple_tag(takes_context=True)
def daily_invitation(context: template.Context) -> DailyResult | None:
    """Today's result so far, or None during a break, even if its player has signed out."""
    player = context["user"].pk
    here = (
        [read_wallet_state(player)] if player else earlier_players.wallets_here(context["request"])
    )
    if any(wallet.terms.excluded(clock.now()) for wallet in here):
        return None
    return daily_ten.result_of(player, clock.today())
