"""What a room is called. Only the house gives titles, so there is no free text to moderate."""

from django.utils.translation import gettext as _

from ledger.prepared import Argument, Query, prepared
from tables.models import Room
from tables.wording.names import is_generated


def room_title(room: Room) -> str:
    return _title(room.title, room.rounds, room.host.username if room.host else None)


def title_of(room_id: str) -> str:
    return _title(*_terms(room_id)[0])


@prepared
def _terms(room: Argument) -> Query:
    return Room.objects.filter(id=room).values_list("title", "rounds", "host__username")


def _title(given: str, rounds: int | None, host: str | None) -> str:
    if host is None:
        return given
    if is_generated(host):
        return _("Tournament") if rounds else _("Private room")
    title = _("%(host)s’s tournament") if rounds else _("%(host)s’s room")
    return title % {"host": host}
