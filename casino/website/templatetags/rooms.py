"""A player's rooms, for the front page, the lobby and the history."""

from typing import Any

from django import template

from casino.website.rooms import past
from casino.website.rooms.titles import room_title

LATEST_ROOMS = 3

register = template.Library()
register.simple_tag(room_title)


@register.inclusion_tag("rooms/your_open_rooms.html")
def open_rooms(player: int | None) -> dict[str, Any]:
    return {"places": player and past.open_rooms(player)}


@register.inclusion_tag("rooms/latest.html")
def latest_rooms(player: int) -> dict[str, Any]:
    return {"page": past.ended_rooms(player, LATEST_ROOMS)}
