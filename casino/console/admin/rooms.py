from collections.abc import Collection, Sequence
from typing import Any, get_args

from django import forms
from django.contrib import admin
from django.db.models import Q
from django.http import HttpResponse
from unfold.enums import ActionVariant

from casino.accounts.access import name_words
from casino.accounts.views.base import posted
from casino.console.access import looks
from casino.console.access.rights import RUN_FLOOR
from casino.console.admin.base import ConsoleAdmin, action, by
from casino.console.admin.rounds import RECENT
from casino.console.forms.fields import PlayerField
from casino.console.forms.floor import CloseRoom
from casino.console.forms.tournaments import GiveOrder, MakeTournament
from casino.console.queries import room_events
from casino.console.queries.search import names_of
from casino.console.queries.stored import DAMAGE, Stored, of_room
from casino.console.site import ConsoleRequest, site
from casino.console.templatetags.console import aligned, person, tags
from casino.console.times import moment_text
from casino.website.rooms import television
from tables.blackjack.state import Table, round_id
from tables.models import Member, Room, Round
from tables.reading import room_links
from tables.reading.history import ORDER
from tables.reading.paging import Walk
from tables.rooms import house, state
from tables.rooms.stream import decode_room
from tables.rooms.views import public_view, read_rooms

_SCHEDULED = Q(starts_at__isnull=False)
_STATUSES = [("", "Any"), *[(name, name.capitalize()) for name in get_args(state.Status)]]


@admin.register(Room, site=site)
class RoomAdmin(ConsoleAdmin):
    change_form_template = "console/room.html"
    list_display = ["room", "when", "now", "hosted_by", "game", "stack", "length", "size", "won_by"]
    list_filter = [
        by("status", forms.ChoiceField(label="Status", choices=_STATUSES), "status"),
        by("player", PlayerField(label="Member")),
        by("house", forms.BooleanField(label="The house’s tournaments"), lambda _: _SCHEDULED),
    ]
    search_fields = ["id", "title", "game", "host__username"]
    search_help_text = "A room, its title, its host or its game"
    ordering = ["-created_at", "-id"]
    actions_list = ["make"]
    actions_detail = ["start", "pause", "resume", "remove", "renew", "stop_repeating", "close"]

    def walk(self, chosen: dict[str, Any]) -> Walk:
        if chosen["player"]:
            joined = Member.objects.filter(player=chosen["player"])
            return Walk(joined.order_by("-joined_at", "-room_id"), "room_id")
        if (id := chosen["q"].strip().lower()) and (named := Room.objects.filter(id=id)).exists():
            return Walk(named.order_by("id"))
        if chosen["house"]:
            return Walk(Room.objects.filter(_SCHEDULED).order_by("-starts_at", "-id"))
        return super().walk(chosen)

    def get_search_results(self, request: Any, queryset: Any, search_term: str) -> Any:
        found, _ = super().get_search_results(request, queryset, search_term)
        if name_words.words_of(search_term):
            found |= queryset.filter(name_words.match(search_term, "host"))
        return found, False

    def complete(self, rows: Sequence[Room]) -> None:
        names = names_of([each for row in rows for each in (row.host_id, *_winners(row))])
        for row in rows:
            vars(row)["names"] = names

    def room(self, row: Room) -> str:
        return f"{row.id} · {row.title}" if row.title else row.id

    @admin.display(description="Made, or set for")
    def when(self, row: Room) -> str:
        return moment_text(row.starts_at or row.created_at)

    @admin.display(description="Status")
    def now(self, row: Room) -> str:
        return _status_tags(decode_room(row.state))

    @admin.display(description="Host")
    def hosted_by(self, row: Any) -> str:
        return person(row.host_id, row.names) if row.host_id else "the house"

    def stack(self, row: Room) -> str:
        return aligned(row.chips)

    def length(self, row: Room) -> str:
        return room_events.length_text(row.rounds)

    @admin.display(description="Players")
    def size(self, row: Room) -> int:
        return len(decode_room(row.state).entrants)

    def won_by(self, row: Any) -> str:
        winners = _winners(row)
        if len(winners) > 1:
            return f"a tie of {len(winners)}"
        return person(winners[0], row.names) if winners else ""

    def details(self, request: ConsoleRequest, row: Room) -> dict[str, Any]:
        """Only the house's own tournaments show their links, to staff who run the floor."""
        looks.at_room(request.user, row.id)
        snapshot = read_rooms([row.id])[row.id]
        room, view = snapshot.room, public_view(snapshot)
        page = room_events.page_of(row.id, request.GET.get("before", ""))
        actors = [event.command.actor for _, event in page.rows if event.command]
        names = names_of([*actors, *[member.player for member in room.members]])
        later_weeks = Room.objects.weeks_of(row.name).filter(starts_at__gt=row.starts_at or 0)
        is_host = room.schedule and not room.ending and request.user.has_perm(RUN_FLOOR)
        entrants = {member.player for member in room.entrants}
        return {
            "title": row.title or f"Room {row.id}",
            "links": is_host and house.links(room, request),
            "television": is_host and television.link_for(request, request.user),
            "only_this_machine": room_links.serves_only_this_machine(),
            "next_week": row.name and later_weeks.first(),
            "room": room,
            "status": _status_tags(room),
            "ending": room.ending and room_events.ENDINGS[room.ending],
            "length": room_events.length_text(room.rounds),
            "standings": view["standings"],
            "gone": [each for each in room.members if each.player not in entrants],
            "tables": snapshot.tables,
            "rounds": _latest_rounds(snapshot.tables),
            "page": page,
            "events": [room_events.told(entry, event, names) for entry, event in page.rows],
            "names": names,
        }

    def stored(self, request: ConsoleRequest, id: str) -> Stored | None:
        looks.at_room(request.user, id)
        return of_room(id)

    def hidden_actions(self, request: ConsoleRequest, row: Room | None) -> Collection[str]:
        if row is None:
            return ()
        if row.ending:
            return self.actions_detail
        apt = {
            "start": row.status == "waiting",
            "pause": row.status == "playing" and not row.paused,
            "resume": row.paused,
            "remove": True,
            "renew": True,
            "stop_repeating": row.weekly,
        }
        return [order for order, is_apt in apt.items() if row.host_id or not is_apt]

    @action(description="Make a tournament", permissions=[RUN_FLOOR], variant=ActionVariant.PRIMARY)
    def make(self, request: ConsoleRequest) -> HttpResponse:
        return self.make_row(request, MakeTournament(posted(request)))

    @action(description="Start now", permissions=[RUN_FLOOR])
    def start(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, GiveOrder, order="start")

    @action(description="Pause", permissions=[RUN_FLOOR])
    def pause(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, GiveOrder, order="pause")

    @action(description="Resume", permissions=[RUN_FLOOR])
    def resume(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, GiveOrder, order="resume")

    @action(description="Remove a member", permissions=[RUN_FLOOR])
    def remove(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, GiveOrder, order="remove")

    @action(description="Renew the links", permissions=[RUN_FLOOR])
    def renew(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, GiveOrder, order="renew")

    @action(description="Stop repeating", permissions=[RUN_FLOOR])
    def stop_repeating(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, GiveOrder, order="stop_repeating")

    @action(description="Close", permissions=[RUN_FLOOR])
    def close(self, request: ConsoleRequest, object_id: str) -> HttpResponse:
        return self.act_on_row(request, CloseRoom)


def _status_tags(room: state.Room) -> str:
    marks: dict[str, str] = {room.status: room.status}
    marks |= {"paused": "warning"} if room.paused else {}
    marks |= {"weekly": ""} if room.repeats else {}
    return tags(marks | ({"closing": "warning"} if room.ending and not room.ended_at else {}))


def _winners(row: Room) -> list[int]:
    """The members in first place. A room that never started has none."""
    try:
        room = decode_room(row.state)
    except DAMAGE:
        return []  # The row's other cells say that it is damaged.
    return [each.player for each in room.standings if each.place == 1 and room.tables]


def _latest_rounds(tables: Sequence[Table]) -> list[Round]:
    """Fetches each table's latest rounds by their ids, since no index has a room's rounds."""
    ids = [
        round_id(table.id, table.last_round - back) for table in tables for back in range(RECENT)
    ]
    return list(Round.objects.filter(id__in=ids).order_by(*ORDER)[:RECENT])
