"""Who may have which name. Others see a player's at shared tables."""

import re

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from casino.accounts.access.spelling import is_well_formed, mixes_alphabets, outline, tidy
from casino.accounts.models import NameSkeleton
from ledger.models import Player

LONGEST = 32
LONGEST_FOR_STAFF = 150
_GENERATED = re.compile(r"(guest|bot|player|closed)-[0-9a-f]{10}")
_GENERATED_OUTLINE = re.compile(r"(guest|bot|player|closed)-[ol2-9a-f]{10}")
_RESERVED = ("admin", "casino", "croupier", "dealer", "operator", "vingt-et-un", "you", "vous")


def is_generated(name: str) -> bool:
    return bool(_GENERATED.fullmatch(name.lower()))


def holder(typed: str) -> Player | None:
    """The player that someone means. SQLite alone would tell É from é."""
    exact = Player.objects.named(tidy(typed)).first()
    return exact or Player.objects.filter(likeness__outline=outline(typed)).first()


def as_stored(typed: str) -> str:
    """For signing in: the name of the player that someone means, if there is one."""
    player = holder(typed)
    return player.username if player else typed


def check(name: str, player: Player | None) -> None:
    """Raises unless `player`, or a newcomer, may take this tidied name."""
    _check_spelling(name)
    # A member of staff has no outline of their own if an older name looked like theirs.
    staff = Player.objects.filter(is_staff=True).values_list("username", flat=True)
    drawn = outline(name)
    kept = drawn in map(outline, [*_RESERVED, *staff]) or _GENERATED_OUTLINE.fullmatch(drawn)
    owner = holder(name)
    if (kept and owner is None) or owner not in (None, player):
        raise taken()


def create_staff(typed: str, *, is_superuser: bool = False) -> Player:
    """Staff may also have a reserved name, such as admin, or an e-mail address for a name."""
    name = tidy(typed)
    if len(name) > LONGEST_FOR_STAFF:
        raise ValidationError(f"A name has at most {LONGEST_FOR_STAFF} characters.")
    _check_spelling(name, also_allowed="@+._-")
    if holder(name):
        raise taken()
    with transaction.atomic():
        member = Player.objects.create(username=name, is_staff=True, is_superuser=is_superuser)
        give(member, name)
    return member


def _check_spelling(name: str, also_allowed: str = "") -> None:
    if not is_well_formed(name, also_allowed):
        raise ValidationError(
            _("Start with a letter or a digit, and use only letters, digits, spaces and . _ - '")
        )
    if mixes_alphabets(name):
        raise ValidationError(_("Use the letters of one alphabet only."))


def taken() -> ValidationError:
    return ValidationError(_("That name is taken, or looks too much like one that is."))


def give(player: Player, name: str) -> None:
    """Raises if someone else took the name since it was checked."""
    try:
        with transaction.atomic():
            Player.objects.filter(pk=player.pk).update(username=name)
            NameSkeleton.objects.update_or_create(
                player=player, defaults={"outline": outline(name)}
            )
    except IntegrityError as error:
        raise taken() from error
    player.username = name
