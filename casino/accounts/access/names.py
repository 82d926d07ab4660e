"""The rules on who may take which name. Other players see names at shared tables."""

import re
from functools import cache

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils import translation
from django.utils.translation import gettext as _

from casino import site_settings
from casino.accounts.access import name_words
from casino.accounts.access.spelling import is_well_formed, mixes_alphabets, skeleton, tidy
from casino.accounts.models import NameSkeleton
from ledger.models import Player
from ledger.prepared import Argument, Query, prepared
from tables.wording.names import STAND_INS
from tables.writing.players import has_generated_name

LONGEST = 32
LONGEST_FOR_STAFF = 150
TAKEN = "name_taken"
_GENERATED_SKELETON = re.compile(rf"({'|'.join(STAND_INS)})-[ol2-9a-f]{{10}}")
_RESERVED = ("admin", "casino", "croupier", "dealer", "operator", "vingt-et-un", "you", "vous")


def chosen_by(player: Player | None) -> str:
    """The name that the player picked, or "" if they have picked none."""
    return "" if player is None or has_generated_name(player) else player.username


def holder(typed: str) -> Player | None:
    """Finds the player with this name, or else with one that looks like it, such as É for é."""
    return next(iter(_named(tidy(typed)) or _named_alike(skeleton(typed))), None)


@prepared
def _named(name: Argument) -> Query:
    return Player.objects.named(name)


@prepared
def _named_alike(outline: Argument) -> Query:
    return Player.objects.filter(name_skeleton__outline=outline)


@prepared
def _staff_names() -> Query:
    return Player.objects.filter(is_staff=True).values_list("username")


def as_stored(typed: str) -> str:
    """The stored spelling of a typed name, or the typed name if no player has it."""
    player = holder(typed)
    return player.username if player else typed


def stand_in_number(typed: str) -> int:
    """The number in a name that looks like a nameless player's, such as Guest 12. Otherwise 0."""
    # A skeleton has the letters o and l for the digits 0 and 1.
    words, _space, number = skeleton(typed).rpartition(" ")
    if words in _stand_in_words() and re.fullmatch("[ol2-9]{1,18}", number):
        return int(number.replace("o", "0").replace("l", "1"))
    return 0


@cache
def _stand_in_words() -> set[str]:
    words = set()
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            words |= {skeleton(_(text) % {"player": ""}) for text in STAND_INS.values()}
    return words


def check(name: str, player: Player | None) -> None:
    """Raises unless `player`, or a newcomer, may take this tidied name."""
    _check_spelling(name)
    # Staff names are compared here too, because a member of staff has no stored skeleton if an
    # older name already looked like theirs.
    staff = [username for (username,) in _staff_names()]
    wanted = skeleton(name)
    reserved = map(skeleton, [*_RESERVED, site_settings.current().name, *staff])
    is_reserved = wanted in reserved or _GENERATED_SKELETON.fullmatch(wanted)
    owner = holder(name)
    if (is_reserved and owner is None) or owner not in (None, player):
        raise taken()


def create_staff(typed: str, *, is_superuser: bool = False) -> Player:
    """Makes a member of staff, whose name may be reserved, such as admin, or an e-mail address."""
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
    return ValidationError(_("That name is taken, or looks too much like one that is."), TAKEN)


def give(player: Player, name: str) -> None:
    """Gives the player this name. Raises if someone else has taken it since it was checked."""
    try:
        with transaction.atomic():
            Player.objects.filter(pk=player.pk).update(username=name)
            NameSkeleton.objects.bulk_create(
                [NameSkeleton(player_id=player.pk, outline=skeleton(name))],
                update_conflicts=True,
                unique_fields=["player"],
                update_fields=["outline"],
            )
    except IntegrityError as error:
        raise taken() from error
    player.username = name
    name_words.store(player)
