"""What staff and keys do to the house's tournaments. `actor` and `reason` go into the events."""

from typing import Literal, TypedDict

from django.http import HttpRequest
from msgspec.structs import replace

from ledger import clock, waiting
from ledger.refusals import Refusal, RefusedError, bad_input
from tables import models
from tables.blackjack.seating import ROOM_ENGINE
from tables.reading import room_links
from tables.rooms import hosting, refusals
from tables.rooms.commands import Command
from tables.rooms.committing import lock_room, new_room_id, run
from tables.rooms.state import Room, Schedule
from tables.rooms.stream import RoomStream, decode_room, read_room
from tables.writing.operating import game_named, offered, tidy_name
from tables.writing.unit import unit_of_work

LONGEST_TITLE = 60
FURTHEST_AHEAD = 366 * clock.DAY
_OTHER_TERMS = Refusal(
    "id_reused", "A tournament of that name has other terms, which cannot be changed."
)

Order = Literal["start", "pause", "resume", "remove", "renew", "stop_repeating"]


class Links(TypedDict):
    invite_url: str | None
    watch_url: str


def make(
    title: str,
    game: str,
    chips: int,
    rounds: int,
    starts_at: int,
    *,
    name: str | None = None,
    min_bet: int = 0,
    season: str | None = None,
    listed: bool = True,
    weekly: bool = False,
    unless_alike: bool = False,
    actor: int | None = None,
    reason: str = "",
) -> str:
    """Makes a tournament and returns its room's id. Repeating a `name` and its terms makes none.

    With `unless_alike`, an open tournament with the same terms is returned whatever its name. That
    guards a form that is sent twice.
    """
    room_id, title = new_room_id(), _tidy_words(title, "a title")
    name = room_id if name is None else tidy_name(name)
    with unit_of_work() as work:
        waiting.lock_name("the house's tournaments")
        part_of = _season_named(season) if season and season.strip() else None
        schedule = Schedule(
            name, title, starts_at, listed, weekly, part_of.name if part_of else None
        )
        command = Command(
            "create", actor, reason=reason, game=game_named(game).current, chips=chips,
            rounds=rounds, min_bet=min_bet, engine=ROOM_ENGINE, schedule=schedule,
        )  # fmt: skip
        if first := models.Room.objects.weeks_of(name).first():
            if not _has_terms(decode_room(first.state), command):
                raise RefusedError(_OTHER_TERMS)
            return named(name)
        if unless_alike:
            for row in models.Room.objects.filter(starts_at=starts_at, title=title, ending=None):
                if _has_terms(decode_room(row.state), command):
                    return row.id
        offered(game_named(game))
        if part_of and part_of.ended_at:
            raise bad_input(f"the season {part_of} has ended, and takes no more tournaments")
        if not clock.now() < starts_at <= clock.now() + FURTHEST_AHEAD:
            raise bad_input("the starting time must be in the future, and within a year")
        run(work, work.begin(RoomStream, room_id), command)
    return room_id


def named(name: str) -> str:
    """The id of the tournament of that name or, if it is weekly, of its latest week."""
    latest = models.Room.objects.weeks_of(tidy_name(name)).values_list("id", flat=True).last()
    if latest is None:
        raise RefusedError(refusals.NO_ROOM)
    return latest


def order(
    room_id: str, what: Order, actor: int | None, reason: str, player: int | None = None
) -> None:
    """Gives one of a host's orders. `hosting.close_as_operator` closes a room of any kind."""
    with unit_of_work() as work:
        room = lock_room(work, room_id)
        command = Command(what, actor, player, reason)
        if what == "start":
            game, excluded = offered(game_named(room.state.game)), hosting.excluded_in(room.state)
            command = replace(command, game=game, excluded=excluded)
        run(work, room, command)


def enter(name: str, player: int) -> str:
    """Joins a player to the tournament of that name, with no invitation. Returns its room's id."""
    room = read_room(named(name))
    assert room
    hosting.join(room.id, player, room_links.invitation_secret(room.invitation_label))
    return room.id


def invitation_to(room: Room) -> str:
    return room_links.invitation_path(room.id, room_links.invitation_secret(room.invitation_label))


def links(room: Room, request: HttpRequest) -> Links:
    invitation = room_links.for_other_devices(request, invitation_to(room))
    watching = room_links.watching_path(room.id, room_links.watching_secret(room.watch_label))
    return Links(
        invite_url=invitation if room.takes_newcomers or room.repeats else None,
        watch_url=room_links.for_other_devices(request, watching),
    )


def _tidy_words(typed: str, what: str) -> str:
    words = " ".join(typed.split())
    # A joiner is invisible, but some scripts and emoji are spelled with one.
    visible = words.replace("\N{ZERO WIDTH JOINER}", "").replace("\N{ZERO WIDTH NON-JOINER}", "")
    if not (visible.strip() and visible.isprintable() and len(words) <= LONGEST_TITLE):
        raise bad_input(f"{what} has from 1 to {LONGEST_TITLE} printable characters")
    return words


def _season_named(typed: str) -> models.Season:
    """The season of that name, which is made if there is none."""
    name = _tidy_words(typed, "a season's name")
    if "/" in name or not name.strip("."):
        raise bad_input("a season's name is part of its address, so it has no / and not only dots")
    key = models.Season.key_of(name)
    return models.Season.objects.get_or_create(key=key, defaults={"name": name})[0]


def _has_terms(room: Room, command: Command) -> bool:
    """Whether the command would make such a room, whatever its name."""
    assert room.schedule
    assert command.schedule
    assert command.game
    schedule = replace(room.schedule, name=command.schedule.name)
    stored = room.game, room.chips, room.rounds, room.min_bet, schedule
    asked = command.game.name, command.chips, command.rounds, command.min_bet, command.schedule
    return stored == asked
