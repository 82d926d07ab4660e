"""The console's search box, which finds a round, a table or a player."""

import re
from typing import NamedTuple

from django.db.models import Value
from django.db.models.functions import Lower
from django.urls import reverse

from casino.accounts.access.spelling import tidy
from casino.console.queries.story import locate
from ledger.models import Player
from tables.models import Table

SHOWN = 15


class Match(NamedTuple):
    kind: str
    name: str
    address: str
    exact: bool = True


def search(typed: str) -> list[Match]:
    """Takes an id, a name or its beginning, `#12` for player 12, or a link to a round or table."""
    word = re.sub(r"[?].*", "", typed).strip().rstrip("/").rpartition("/")[2]
    identifier = word.lower()
    matches = []
    if locate(identifier):
        matches.append(Match("Round", identifier, reverse("admin:round", args=[identifier])))
    if Table.objects.filter(id=identifier).exists():
        matches.append(Match("Table", identifier, reverse("admin:table", args=[identifier])))
    return matches + _players(tidy(word)) if word else []


def _players(word: str) -> list[Match]:
    number = int(word.lstrip("#")) if re.fullmatch(r"#?[0-9]{1,18}", word) else 0
    # This reads the index on names, from the place where the typed word would be.
    following = Player.objects.alias(lower=Lower("username")).filter(lower__gte=Lower(Value(word)))
    found = [*Player.objects.filter(id=number), *following.order_by("lower")[:SHOWN]]
    return [
        Match(
            "Player",
            player.username,
            reverse("admin:player", args=[player.pk]),
            exact=player.pk == number or player.username.lower() == word.lower(),
        )
        for player in dict.fromkeys(found)
        if player.pk == number or player.username.lower().startswith(word.lower())
    ]
