"""Makes, finds and renames the players of another product, by that product's own ids."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from casino.accounts.access import names, spelling
from casino.console.models import KeyAction
from casino.integration import keys
from casino.integration.models import OutsidePlayer
from casino.integration.models.players import LONGEST_OUTSIDE_ID
from ledger.models import Player
from ledger.wallets.stream import locked_wallet
from tables.blackjack.refusals import Code, Refusal, RefusedError, bad_input
from tables.writing import players

NO_SUCH_PLAYER = Refusal("not_found", "No player has that id. Make the player first.")
# The server puts this for bytes that are not UTF-8, so two different ids could become one.
_UNDECODABLE = "\ufffd"


def tidy_id(typed: str) -> str:
    """Letter case is kept, since other products' ids often depend on it."""
    outside_id = typed.strip()
    is_readable = outside_id.isprintable() and _UNDECODABLE not in outside_id
    if not (is_readable and 0 < len(outside_id) <= LONGEST_OUTSIDE_ID):
        raise bad_input(f"a player's id is 1 to {LONGEST_OUTSIDE_ID} printable characters in UTF-8")
    return outside_id


def find(outside_id: str) -> Player:
    """The only way for a key to reach a player."""
    if player := _look_up(outside_id):
        return player
    raise RefusedError(NO_SUCH_PLAYER)


def _look_up(outside_id: str) -> Player | None:
    return Player.objects.filter(outside__outside_id=tidy_id(outside_id)).first()


def make(outside_id: str) -> Player:
    with transaction.atomic():
        player = players.enrol("outside", cents=0)
        OutsidePlayer.objects.create(player=player, outside_id=tidy_id(outside_id))
    return player


def put(outside_id: str, name: str | None, actor: int) -> Player:
    """Makes the player if they are new, and gives them the name. A refusal changes nothing."""
    name = None if name is None else spelling.tidy(name)
    player = _look_up(outside_id) or _make_named(outside_id, name, actor)
    if name is not None and name != player.username:
        with still_open(player):
            _give_name(player, name)
            keys.record(KeyAction.What.PLAYER_RENAMED, actor, player.pk)
    return player


def _make_named(outside_id: str, name: str | None, actor: int) -> Player:
    try:
        with transaction.atomic():
            player = make(outside_id)
            if name is not None:
                _give_name(player, name)
            keys.record(KeyAction.What.PLAYER_MADE, actor, player.pk)
    except IntegrityError:  # Another request made the same player first.
        return find(outside_id)
    return player


def _give_name(player: Player, name: str) -> None:
    if len(name) > names.LONGEST:
        raise bad_input(f"a name has at most {names.LONGEST} characters")
    try:
        names.check(name, player)
        names.give(player, name)
    except ValidationError as error:
        code: Code = "name_taken" if error.code == names.TAKEN else "bad_input"
        raise RefusedError(Refusal(code, error.messages[0])) from error


@contextmanager
def still_open(player: Player) -> Iterator[None]:
    """Holds the lock that closing takes, so that nothing is added to an account just erased."""
    with locked_wallet(player.pk):
        if not OutsidePlayer.objects.filter(player=player).exists():
            raise RefusedError(NO_SUCH_PLAYER)
        yield
