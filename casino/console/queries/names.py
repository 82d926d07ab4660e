"""Looks up players' names, since events hold only their ids."""

from collections.abc import Iterable

from ledger.models import Player


def names_of(players: Iterable[int | None]) -> dict[int, str]:
    # Django skips the query for an empty list. Adding 0 keeps the page's number of queries fixed.
    wanted = {player or 0 for player in players} | {0}
    return dict(Player.objects.filter(id__in=wanted).values_list("id", "username"))
