"""A player's ended rounds, newest first, in pages that cost the same however far back they are."""

from django.db.models import QuerySet

from ledger import clock
from ledger.refusals import bad_input, gettext_noop
from tables.blackjack.hands import Outcome
from tables.models import Room, Round, Seat
from tables.models.projections import OUTCOME_BITS, BookQuerySet
from tables.reading.paging import Page, beyond, take

PAGE = 50
# Rounds that end in one commit share their time, so the time alone does not order them.
ORDER = ["-ended_at", "-table", "-number"]


def seats_of(player: int) -> BookQuerySet[Seat]:
    return Seat.objects.filter(player_id=player).order_by(*ORDER)


def in_room(seats: BookQuerySet[Seat], room_id: str) -> BookQuerySet[Seat]:
    room = Room.objects.filter(id=room_id).first() if room_id.isprintable() else None
    if room is None:
        return seats.none()
    # The date keeps older rounds out of the search, with a margin for a clock that was set back.
    return seats.filter(book=room.id, ended_at__gte=room.created_at - clock.DAY)


def before(seats: BookQuerySet[Seat], round_id: str) -> BookQuerySet[Seat]:
    """The seats of rounds that ended before the named one."""
    edge = Round.objects.filter(id=round_id).first() if round_id.isprintable() else None
    if edge is None:
        cause = gettext_noop("there is no round %(round)s to continue from")
        raise bad_input(cause, round=repr(round_id))
    return seats.filter(beyond(key_of(edge)))


def first_page(seats: QuerySet[Seat]) -> Page[Seat]:
    """A page for the players' API, whose published cursor is the id of the last round listed."""
    return take(seats, PAGE, lambda seat: seat.round_id)


def neighbours(player: int, round: Round) -> tuple[str | None, str | None]:
    """The ids of the player's rounds just before and just after this one."""
    earlier = seats_of(player).filter(beyond(key_of(round))).first()
    later = seats_of(player).filter(beyond(key_of(round), "gt")).last()
    return earlier.round_id if earlier else None, later.round_id if later else None


def key_of(round: Round | Seat) -> dict[str, object]:
    return {"ended_at": round.ended_at, "table": round.table, "number": round.number}


def outcome_names(bits: int) -> list[Outcome]:
    return [name for name, bit in OUTCOME_BITS.items() if bits & bit]
