"""A player's ended rounds, newest first, in pages that cost the same however far back they are."""

from django.db.models import Q, QuerySet

from tables.blackjack.refusals import bad_input
from tables.models import Round, Seat
from tables.models.projections import OUTCOME_BITS

PAGE = 50


def seats_of(player: int) -> QuerySet[Seat]:
    return Seat.objects.filter(player_id=player).order_by("-ended_at", "-table", "-number")


def before(seats: QuerySet[Seat], round_id: str) -> QuerySet[Seat]:
    """Those that come after the named round in the listing."""
    edge = Round.objects.filter(id=round_id).first() if round_id.isprintable() else None
    if edge is None:
        raise bad_input(f"there is no round {round_id!r} to continue from")
    # Rounds that end in one commit share their time.
    tied = Q(table__lt=edge.table) | Q(table=edge.table, number__lt=edge.number)
    return seats.filter(Q(ended_at__lt=edge.ended_at) | tied, ended_at__lte=edge.ended_at)


def outcome_names(bits: int) -> list[str]:
    return [name for name, bit in OUTCOME_BITS.items() if bits & bit]
