"""The console's search box, which finds a round, a table, a room, a game or a player."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from django.urls import reverse

from casino.accounts.access import name_words, names
from casino.console.queries.stored import of_round
from ledger.models import Player
from tables.models import Room, Table
from tables.reading import lobby, paging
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


def last_word(typed: str) -> str:
    """What was typed or, if it is a link, the id that it ends with."""
    return re.sub(r"[?].*", "", typed).strip().rstrip("/").rpartition("/")[2]


def search(typed: str) -> list[Match]:
    """Takes an id, words of a name, `#12` for player 12, or a link to a round, table or room.

    If it gives more than SHOWN matches, there may be others too.
    """
    if not (word := last_word(typed)):
        return []
    id = word.lower()
    exists = {
        "Round": bool(of_round(id)),
        "Table": Table.objects.filter(id=id).exists(),
        "Room": Room.objects.filter(id=id).exists(),
    }
    return [
        *[_match(kind, id, f"tables_{kind.lower()}", id) for kind in exists if exists[kind]],
        *[_match("Game", name, "tables_game", name) for name in games_called(word)],
        *[_match(f"Player #{p.pk}", str(p), "ledger_player", p.pk) for p in players_called(word)],
    ]


def _match(kind: str, name: str, model: str, id: object) -> Match:
    return Match(kind, name, reverse(f"admin:{model}_change", args=[id]))


def games_called(typed: str) -> list[str]:
    return [game.name for game in lobby.all_games() if name_words.is_in(typed, game.name)]


def player_number(typed: str) -> int:
    """Reads `#7`, `7` or `Guest 7` as player 7. Anything else gives 0, which is no player's id."""
    is_number = re.fullmatch(r"#?[0-9]{1,18}", typed)
    return int(typed.lstrip("#")) if is_number else names.stand_in_number(typed)


def players_called(typed: str) -> list[Player]:
    """The player with that number or name, then up to SHOWN + 1 whose names have those words."""
    found = list(Player.objects.filter(id=player_number(typed)))
    if not typed.startswith("#"):
        ids = name_words.candidates(typed).values_list("player", flat=True)[: paging.WINDOW]
        named = Player.objects.filter(name_words.match(typed))
        found += filter(None, [names.holder(typed)])
        found += first_among(named, list(dict.fromkeys(ids)), SHOWN + 1)
    return list(dict.fromkeys(found))


def stops_short(typed: str) -> bool:
    """Whether so many names have one of the words that not all of them were tried."""
    return not typed.startswith("#") and name_words.candidates(typed)[paging.WINDOW :].exists()
