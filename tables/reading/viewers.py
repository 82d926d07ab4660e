"""Who is let into a room, and whether they still are."""

from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Q, QuerySet

from tables import models
from tables.reading import room_links

# Whoever only watches a room is shown it as this player, who has no wallet and no seat.
NOBODY = 0


class Viewer(NamedTuple):
    """A member, a holder of the watching link or one of the staff, at one room."""

    room: str
    player: int = NOBODY
    watch: str = ""  # The watching link's secret, as it was sent.
    is_staff: bool = False


def memberships() -> QuerySet[models.Member]:
    """Whoever leaves a room after they had a seat is in its standings, and so may still see it."""
    return models.Member.objects.filter(
        Q(presence="present") | Q(presence="left", table__isnull=False)
    )


def is_member(room: str, player: int | None) -> bool:
    return player is not None and memberships().filter(room=room, player=player).exists()


def shut_out(viewers: Collection[Viewer]) -> set[Viewer]:
    """Those to whom their room is not open now. It takes two queries at most, however many ask."""
    members: set[tuple[str, int]] = set()
    labels: dict[str, str] = {}
    if rooms := {viewer.room for viewer in viewers if viewer.player}:
        members = set(memberships().filter(room__in=rooms).values_list("room", "player"))
    if rooms := {viewer.room for viewer in viewers if viewer.watch}:
        labels = dict(models.Room.objects.filter(id__in=rooms).values_list("id", "watch_label"))

    def is_let_in(viewer: Viewer) -> bool:
        if viewer.watch:
            label = labels.get(viewer.room)
            return label is not None and room_links.matches(
                viewer.watch, room_links.watching_secret(label)
            )
        return viewer.is_staff or (viewer.room, viewer.player) in members

    return {viewer for viewer in viewers if not is_let_in(viewer)}
