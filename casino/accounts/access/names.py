"""The names that players choose, which others see at shared tables."""

import re
import unicodedata

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from casino.accounts.models import Likeness
from ledger.models import Player

LONGEST = 32
_GENERATED = re.compile(r"(guest|bot|player|closed)-[0-9a-f]{10}")
_RESERVED = ("admin", "casino", "croupier", "dealer", "operator", "vingt-et-un", "you", "vous")
# Digits, then Cyrillic and Greek letters, that pass for Latin ones in either case.
_LOOK_ALIKES = str.maketrans(
    "01iı" + "авеѕіјкмнорстух" + "αβεζηικμνορτυχ",
    "olll" + "abesljkmhopctyx" + "abezhlkmnoptyx",
)


def tidy(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", typed).split())


def outline(name: str) -> str:
    """The same for names that differ only by letter case, accents or look-alike signs."""
    signs = unicodedata.normalize("NFKD", tidy(name).casefold())
    bare = "".join(sign for sign in signs if not unicodedata.combining(sign))
    return bare.translate(_LOOK_ALIKES)


def is_generated(name: str) -> bool:
    return bool(_GENERATED.fullmatch(name.lower()))


def holder(typed: str) -> Player | None:
    """The player that someone means. SQLite alone would tell É from é."""
    exact = Player.objects.named(tidy(typed)).first()
    return exact or Player.objects.filter(likeness__outline=outline(typed)).first()


def check(name: str, player: Player | None) -> None:
    """Raises unless `player`, or a newcomer, may take this tidied name."""
    letters = [unicodedata.name(sign, "") for sign in name if sign.isalpha()]
    invisible = any("FILLER" in letter for letter in letters)
    if invisible or not re.fullmatch(r"[^\W_][\w .-]*", name):
        raise ValidationError(
            _("Start with a letter or a digit, and use only letters, digits, spaces and . _ -")
        )
    if (
        len({letter.split()[0] for letter in letters if letter} & {"LATIN", "CYRILLIC", "GREEK"})
        > 1
    ):
        raise ValidationError(_("Use the letters of one alphabet only."))
    staff = Player.objects.filter(is_staff=True).values_list("username", flat=True)
    kept = outline(name) in map(outline, [*_RESERVED, *staff]) or is_generated(name)
    owner = holder(name)
    if (kept and owner is None) or owner not in (None, player):
        raise taken()


def taken() -> ValidationError:
    return ValidationError(_("That name is taken, or looks too much like one that is."))


def give(player: Player, name: str) -> None:
    """Raises if someone else took the name since it was checked."""
    try:
        with transaction.atomic():
            Player.objects.filter(pk=player.pk).update(username=name)
            Likeness.objects.update_or_create(player=player, defaults={"outline": outline(name)})
    except IntegrityError as error:
        raise taken() from error
    player.username = name
