"""Finds players by the start of any word of their name, whatever its accents or letter case."""

import re
import unicodedata
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from casino.accounts.models import NameWord
from ledger.models import Player
from tables.wording.names import GENERATED_NAME

# Unicode does not decompose these into a plain letter and an accent.
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
_APOSTROPHES = re.compile("['’‘`´′ʼ]")
_JOINING = re.compile(r"[^\w\s]|_")
_MOST_TYPED = 8
_COMMON = {word.encode().hex() for word in ("guest", "bot", "player", "closed")}


def words_of(name: str) -> list[str]:
    """The name's words as they are stored. A change here needs a migration that stores them again.

    They are in hexadecimal, so that words which start alike sort together in any collation.
    """
    signs = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    plain = "".join(
        sign if unicodedata.category(sign)[0] in "LNM" else " "
        for sign in signs.translate(_PLAIN)
        if not unicodedata.combining(sign)
    )
    return [word.encode().hex() for word in dict.fromkeys(plain.split())]


def _typed_words(typed: str) -> list[str]:
    return words_of(_APOSTROPHES.sub("", typed))


def _findable_words(name: str) -> list[str]:
    """The words apart and run together, so that "brien" and "obrien" both find O'Brien."""
    words = words_of(name)
    if not GENERATED_NAME.fullmatch(name):  # No one types such a name's words together.
        words += _typed_words(name) + words_of(_JOINING.sub("", name))
    # A word that starts another would only make a search find the player twice.
    return [w for w in dict.fromkeys(words) if not any(o != w and o.startswith(w) for o in words)]


def is_in(typed: str, name: str) -> bool:
    """Whether each typed word starts a word of `name`. It is `match` for a name in memory."""
    wanted, words = _typed_words(typed), _findable_words(name)
    return bool(wanted) and all(any(word.startswith(w) for word in words) for w in wanted)


def entries(player: int, name: str) -> list[str]:
    """Adds the player's id to each word, so that results can be paged even if many share it."""
    return [f"{word}00{player:012}" for word in _findable_words(name)]


def store(player: Player, *, is_new: bool = False) -> None:
    if not is_new:
        NameWord.objects.filter(player=player).delete()
    words = entries(player.pk, player.username)
    NameWord.objects.bulk_create(NameWord(player=player, word=word) for word in words)


def on_save(
    instance: Player, update_fields: frozenset[str] | None, raw: bool, created: bool, **_: Any
) -> None:
    if not raw and (update_fields is None or "username" in update_fields):
        store(instance, is_new=created)


def candidates(typed: str) -> QuerySet[NameWord]:
    """Narrows a search to the stored words that start with the typed word likeliest to be rare."""
    if not (words := _typed_words(typed)):
        return NameWord.objects.none().order_by("word")
    rarest = max(words, key=lambda word: (word not in _COMMON, len(word)))
    return NameWord.objects.filter(word__gte=rarest, word__lt=f"{rarest}g").order_by("word")


def match(typed: str, player: str = "pk") -> Q:
    """A filter for players whose name has a word that starts with each typed word.

    It is checked player by player, so apply it only to those that `candidates` found.
    """
    own = NameWord.objects.filter(player=OuterRef(player))
    return Q(*[Exists(own.filter(word__startswith=w)) for w in _typed_words(typed)[:_MOST_TYPED]])
