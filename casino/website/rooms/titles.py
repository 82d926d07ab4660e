"""What a room is called. Only the house gives titles, so there is no free text to moderate."""

from django.utils.translation import gettext as _

from tables.models import Room
from tables.writing.players import has_generated_name


def room_title(room: Room) -> str:
    host, rounds = room.host, room.rounds
    if host is None:
        return room.title
    if has_generated_name(host):
        return _("Tournament") if rounds else _("Private room")
    title = _("%(host)s’s tournament") if rounds else _("%(host)s’s room")
    return title % {"host": host.username}


def title_of(room_id: str) -> str:
    return room_title(Room.objects.select_related("host").defer("state").get(id=room_id))
