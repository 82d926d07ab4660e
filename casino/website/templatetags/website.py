"""The tags that the site's pages share, such as the meter and the ways back to open hands."""

from typing import Any

from django import template
from django.urls import reverse
from django.utils.translation import gettext

from casino.serving.cookies import is_for_a_frame
from casino.website import reminders
from ledger import clock
from ledger.models import Player
from ledger.wallets.state import WalletState
from ledger.wallets.stream import read_wallet_state
from tables.api import replies
from tables.blackjack.cards import Card
from tables.blackjack.odds.edge import Odds
from tables.blackjack.rules import Rules
from tables.reading import lobby, reasons
from tables.wording import stops
from tables.wording.amounts import percent, tone
from tables.wording.names import MOVES, card_face, card_name, game_title, shown_name
from tables.wording.rules import highlights
from tables.wording.times import moment

register = template.Library()


@register.inclusion_tag("website/meter.html")
def meter(wallet_state: WalletState) -> dict[str, Any]:
    """The balance, time played and net result, which every page shows."""
    seconds, net = reminders.current(wallet_state, clock.now())
    minutes = (seconds or 0) // 60
    return {
        "wallet_state": wallet_state,
        "worth": wallet_state.balance + wallet_state.held,
        "seconds": seconds,
        "time_played": f"{minutes // 60}:{minutes % 60:02}:{(seconds or 0) % 60:02}",
        "net": net,
    }


@register.inclusion_tag("website/open_hands.html")
def ways_back(wallet_state: WalletState, path: str) -> dict[str, Any]:
    """Links to the player's open hands and tournaments, except those whose page this is."""
    hands = reminders.of(wallet_state)
    return {
        "wallet_state": wallet_state,
        "tournaments": reminders.tournaments(wallet_state.player, path),
        "hands": [hand for hand in hands if reverse("table", args=[hand.table]) != path.lower()],
    }


@register.inclusion_tag("website/standing.html", takes_context=True)
def standing(context: template.Context) -> dict[str, Any]:
    """Says why the player cannot bet, if they cannot, and offers the top-up when it is due."""
    if not context["user"].is_authenticated:
        return {}
    wallet_state, now = read_wallet_state(context["user"].pk), clock.now()
    lowest = lobby.lowest_minimum_bet()
    stake = stops.of_stake(wallet_state, lowest, now)
    top_up = stops.of_top_up(wallet_state, lowest, now)
    timed = [refusal for refusal in (stake, top_up) if refusal and refusal.details]
    return {
        "stop": replies.error(timed[0]) if timed else None,
        "reasons": reasons.of_stop(wallet_state, stake, now),
        "may_top_up": top_up is None,
        "launch": context["request"].session.get("launch"),
        "csrf_token": context.get("csrf_token"),
    }


@register.simple_tag(takes_context=True)
def shows_table_alone(context: template.Context) -> bool:
    """Whether this is an outside player in a frame. Other players need the menu there too."""
    is_outside = getattr(context.get("user"), "is_outside", False)
    return is_outside and is_for_a_frame(context["request"])


@register.simple_tag
def wallet_state_of(player: Player) -> WalletState:
    return read_wallet_state(player.pk)


@register.filter
def odds_of(odds: dict[Rules, Odds], rules: Rules) -> Odds | None:
    return odds.get(rules)


@register.inclusion_tag("website/small_card.html")
def small_card(card: Card) -> dict[str, str]:
    return {"face": "".join(card_face(card)), "suit": card[1], "name": card_name(card)}


@register.filter
def named(player: Player) -> str:
    return shown_name(player.pk, player.username)


@register.filter
def round_title(round_id: str) -> str:
    return gettext("Round %(number)s") % {"number": round_id.rpartition("-")[2]}


@register.filter
def move(name: str) -> str:
    return str(MOVES[name])


register.filter("tone", tone)
register.filter("percent", percent)
register.filter("titled", game_title)
register.filter("highlights", highlights)
register.filter("moment", moment)
register.filter("when", clock.to_datetime)
