"""When the house's tournaments are played: what can hinder a start, and the weeks of a weekly one.

Each week is a room of its own, made in the commit that ends the week before. The weeks share a
name and their links.
"""

from datetime import timedelta

from django.utils.timezone import get_default_timezone
from msgspec.structs import replace

from ledger import clock
from ledger.models import NotableEvent
from ledger.prepared import Argument, Query, prepared
from tables import models
from tables.blackjack.seating import ROOM_ENGINE
from tables.rooms.commands import Command
from tables.rooms.state import Hindrance, Room
from tables.streams.casino import CASINO, SiteRestored
from tables.writing.floor import Directives
from tables.writing.operating import game_named


def hindrance(room: Room, now: int) -> Hindrance | None:
    """What keeps a tournament whose time has come from starting."""
    assert room.schedule
    restores = NotableEvent.objects.filter(stream=CASINO, type=SiteRestored.type)
    if restores.filter(at__gte=room.schedule.starts_at).exists():
        return "restored"
    directives = Directives.read()
    if room.game in directives.retired_games:
        return "retired"
    if directives.paused:
        return "casino_paused"
    # A worker may be running while no player can reach the site.
    return "missed" if directives.is_down(now) else None


def next_week(room: Room, now: int) -> Command:
    """The command that makes the room which follows this one. Weeks that have passed get none."""
    schedule = room.schedule
    assert schedule
    # Weeks are counted from the first one. Counted from the last, a start that summer time once
    # moved would stay moved.
    first = models.Room.objects.weeks_of(schedule.name).values_list("starts_at", flat=True)[0]
    moment = clock.to_datetime(first or 0).astimezone(get_default_timezone())
    while clock.from_datetime(moment) <= max(now, schedule.starts_at):
        moment += timedelta(weeks=1)  # Python adds to the local time, whatever its offset becomes.
    has_ended = models.Season.objects.filter(name=schedule.season).exclude(ended_at=None).exists()
    season = None if has_ended else schedule.season
    return Command(
        "create",
        game=game_named(room.game).current,
        chips=room.chips,
        rounds=room.rounds,
        min_bet=room.min_bet,
        engine=ROOM_ENGINE,
        previous=room.id,
        watch_label=room.watch_label,
        schedule=replace(schedule, starts_at=clock.from_datetime(moment), season=season),
    )


def latest_week(room_id: str) -> str:
    """Where this room's invitation now leads: to itself, or to its tournament's latest week."""
    [(name,)] = _name_of(room_id) or [("",)]
    return models.Room.objects.weeks_of(name).reverse()[0].id if name else room_id


@prepared
def _name_of(room: Argument) -> Query:
    return models.Room.objects.filter(id=room).values_list("name")
