"""The console's search box, which finds a round, a table, a room or a player."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from django.urls import reverse

from casino.accounts.access import name_words
from casino.console.queries.stored import of_round
from ledger.models import Player
from tables.models import Room, Table
from tables.reading import paging
from tables.reading.paging import first_among


def names_of(players: Iterable[int | None]) -> dict[int, str]:
    # Django skips the query for an empty list. Adding 0 keeps the page's number of queries fixed.
    wanted = {player or 0 for player in players} | {0}
    return dict(Player.objects.filter(id__in=wanted).values_list("id", "username"))


SHOWN = 15


class Match(NamedTuple):
    kind: str
    name: str
    address: str
    exact: bool = True


def search(typed: str) -> list[Match]:
    """Takes an id, words of a name, `#12` for player 12, or a link to a round, table or room."""
    word = re.sub(r"[?].*", "", typed).strip().rstrip("/").rpartition("/")[2]
    identifier = word.lower()
    matches = []
    if of_round(identifier):
        matches.append(
            Match("Round", identifier, reverse("admin:tables_round_change", args=[identifier]))
        )
    if Table.objects.filter(id=identifier).exists():
        matches.append(
            Match("Table", identifier, reverse("admin:tables_table_change", args=[identifier]))
        )
    if Room.objects.filter(id=identifier).exists():
        matches.append(
            Match("Room", identifier, reverse("admin:tables_room_change", args=[identifier]))
        )
    return matches + _players(word) if word else []


def player_number(typed: str) -> int:
    """Reads `#7` or `7` as player 7. Anything else gives 0, which is no player's id."""
    return int(typed.lstrip("#")) if re.fullmatch(r"#?[0-9]{1,18}", typed) else 0


def _players(typed: str) -> list[Match]:
    number, words = player_number(typed), set(name_words.words_of(typed))
    found = list(Player.objects.filter(id=number))
    if not typed.startswith("#"):
        ids = name_words.candidates(typed).values_list("player", flat=True)[: paging.WINDOW]
        named = Player.objects.filter(name_words.match(typed))
        found += first_among(named, list(dict.fromkeys(ids)), SHOWN)
    return [
        Match(
            "Player",
            player.username,
            reverse("admin:ledger_player_change", args=[player.pk]),
            exact=player.pk == number or words <= set(name_words.words_of(player.username)),
        )
        for player in dict.fromkeys(found)
    ]
