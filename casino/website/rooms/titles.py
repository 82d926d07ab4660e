"""What a room is called. It has no name of its own, so there is no free text to moderate."""

from django.utils.translation import gettext as _

from casino.website.rooms.forms import is_nameless
from ledger.models import Player


def room_title(host: Player, rounds: int | None) -> str:
    if is_nameless(host) or not host.is_active:
        return _("Tournament") if rounds else _("Private room")
    title = _("%(host)s’s tournament") if rounds else _("%(host)s’s room")
    return title % {"host": host.username}
