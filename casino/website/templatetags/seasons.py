"""Seasons on other pages: the lobby's links, a tournament's link, and the television's table."""

from typing import Any

from django import template
from django.db.models import Exists, OuterRef

from tables.models import Room, Season
from tables.rooms import seasons
from tables.wording.names import shown_name

MOST_IN_THE_LOBBY = 6

register = template.Library()


@register.filter
def player_name(line: seasons.SeasonStanding) -> str:
    return shown_name(line["player"], line["name"])


@register.inclusion_tag("seasons/latest.html")
def latest_seasons() -> dict[str, Any]:
    """The lobby's seasons. One with no listed tournament is left out, as its tournaments are."""
    listed = Season.objects.filter(Exists(Room.objects.filter(season=OuterRef("pk"), listed=True)))
    return {"seasons": listed.order_by("-created_at")[:MOST_IN_THE_LOBBY]}


@register.inclusion_tag("seasons/link.html")
def season_link(name: str | None, room: str) -> dict[str, Any]:
    season = seasons.find(name) if name else None
    is_left_out = season and season.final_rooms is not None and room not in season.final_rooms
    return {"season": season, "is_left_out": is_left_out}


@register.inclusion_tag("seasons/on_television.html")
def season_on_television(name: str | None) -> dict[str, Any]:
    season = seasons.find(name) if name else None
    return {"table": season and seasons.table_of(season)}
