"""The filters that `{% load console %}` gives, for times, amounts, names and cards."""

import shlex
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from casino.console import adjusting, times
from casino.console.queries.event_summaries import names_in
from ledger import clock
from ledger.models import Player
from tables.blackjack import state
from tables.blackjack.cards import Card
from tables.blackjack.rules import CHIP
from tables.wording.amounts import chips, tone
from tables.wording.names import card_face, card_name, player_name

register = template.Library()
register.filter("shell_word", shlex.quote)
register.filter("names_in", names_in)
register.filter("moment", times.moment_text)
register.filter("precise", times.precise_text)


@register.filter
def seconds(duration: int) -> str:
    return f"{duration // clock.SECOND:,}.{duration % clock.SECOND // 1000:03} s"


@register.filter
def grouped(count: int) -> str:
    return f"{count:,}"


@register.filter
def percent(value: Decimal | float | None) -> str:
    return "–" if value is None else f"{value:,.2f}%".replace("-", "−")


@register.filter
def round_id(table: state.Table) -> str:
    return state.round_id(table.id, table.round)


@register.filter
def kind(player: Player) -> str:
    kinds = {
        "staff": player.is_staff,
        "API key": player.username.startswith(f"key {player.pk}: "),
        "closed": not player.is_active,
        "bot": player.is_bot,
        "guest": player.is_guest,
        "outside": player.is_outside,
    }
    return next((name for name, applies in kinds.items() if applies), "account")


@register.filter
def aligned(cents: int, signed: bool = False) -> str:
    """Shows chips with two decimals even when whole, so that a column lines up."""
    return chips(cents, signed=signed) + ("" if cents % CHIP else ".00")


@register.filter
def toned(cents: int) -> SafeString:
    """A signed amount, in the colour of a gain or a loss."""
    return format_html('<span class="{}">{}</span>', tone(cents), aligned(cents, signed=True))


@register.filter
def name(actor: int | None, names: Mapping[int, str]) -> str:
    return "the site" if actor is None else player_name(actor, names)


@register.filter
def person(player: int, names: Mapping[int, str]) -> SafeString:
    address = reverse("admin:ledger_player_change", args=[player])
    return format_html('<a href="{}"><bdi>{}</bdi></a>', address, player_name(player, names))


@register.filter
def room_link(room: str) -> SafeString:
    address = reverse("admin:tables_room_change", args=[room])
    return format_html('<a href="{}">room {}</a>', address, room)


def isolated(name: object) -> SafeString:
    """Keeps a name that is written from right to left from reordering the text around it."""
    return format_html("<bdi>{}</bdi>", name)


def tags(tones: Mapping[str, str]) -> SafeString:
    """A tag for each label, in the style sheet's colour for its tone."""
    return format_html_join(" ", '<span class="tag {1}">{0}</span>', tones.items())


@register.filter
def card(code: Card) -> SafeString:
    return format_html(
        '<span class="playing-card suit-{}" role="img" aria-label="{}"><b>{}</b><i>{}</i></span>',
        code[1],
        card_name(code),
        *card_face(code),
    )


MOST_SHOWN = 10


@register.inclusion_tag("console/parts/waiting_requests.html")
def waiting_requests(**filters: object) -> dict[str, Any]:
    """A notice for each adjustment that waits for a second member."""
    # Ordering by player lets the query use the index that holds only the waiting requests.
    requests = adjusting.waiting().filter(**filters).order_by("player_id")
    shown = requests.select_related("actor", "player")[:MOST_SHOWN]
    return {"requests": {r: adjusting.can_be_approved(r.actor_id, r.player_id) for r in shown}}
