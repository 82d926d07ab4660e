"""Events hold ids; pages show names."""

from collections.abc import Iterable

from ledger.models import Player


def names_of(players: Iterable[int | None]) -> dict[int, str]:
    wanted = {player or 0 for player in players} | {0}  # Never empty, so always one query.
    return dict(Player.objects.filter(id__in=wanted).values_list("id", "username"))
