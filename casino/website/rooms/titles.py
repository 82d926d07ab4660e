"""What a room is called. It has no name of its own, so there is no free text to moderate."""

from django.utils.translation import gettext as _

from ledger.models import Player
from tables.writing.players import has_generated_name


def room_title(host: Player, rounds: int | None) -> str:
    if has_generated_name(host):
        return _("Tournament") if rounds else _("Private room")
    title = _("%(host)s’s tournament") if rounds else _("%(host)s’s room")
    return title % {"host": host.username}
