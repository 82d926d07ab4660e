"""Finds a name that is free, and close to one that was refused."""

import secrets
from collections.abc import Iterator

from django.core.exceptions import ValidationError

from casino.accounts.access import names, spelling
from casino.accounts.models import WithdrawnName
from ledger.models import Player

_FURTHER_TRIES = 20


def close_to(typed: str, player: Player | None) -> Iterator[str]:
    """Yields names that `player`, or a newcomer, may take, with the closest first."""
    for name in versions(typed, player):
        try:
            names.check(name, player)
        except ValidationError:
            continue
        if not (names.stand_in_number(name) or was_withdrawn(player, [name])):
            yield name


def versions(typed: str, player: Player | None) -> list[str]:
    """The typed name made well formed, and then with numbers added. A player's list is fixed."""
    if not (name := spelling.made_well_formed(typed, names.LONGEST)):
        return []
    # After 2 to 9, each player tries numbers of their own, so a common name needs no long search.
    own = 100 + (player.pk if player else secrets.randbelow(100_000))
    numbers = [*range(2, 10), *range(own, own + _FURTHER_TRIES)]
    return [name, *[_numbered(name, number) for number in numbers]]


def _numbered(name: str, number: int) -> str:
    stem = name[: names.LONGEST - len(f" {number}")].rstrip()
    return f"{stem}-{number}" if names.stand_in_number(f"{stem} {number}") else f"{stem} {number}"


def was_withdrawn(player: Player | None, wanted: list[str]) -> bool:
    """Whether staff have taken any of these names, or one that looks like it, from this player."""
    if player is None:
        return False
    # The names are compared in Python, since a typed one may hold a NUL, which PostgreSQL refuses.
    withdrawn = WithdrawnName.objects.filter(player=player).values_list("outline", flat=True)
    return bool(set(withdrawn) & set(map(spelling.skeleton, wanted)))
