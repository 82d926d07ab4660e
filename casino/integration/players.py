"""Makes, finds, renames and closes the players of another product, by that product's own ids."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.core.exceptions import ValidationError
from django.db import IntegrityError

from casino.accounts.access import closing, free_names, names, sign_ins, spelling
from casino.console.models import LogEntry
from casino.integration.models import LONGEST_OUTSIDE_ID, OutsidePlayer
from ledger import clock
from ledger.models import Player
from ledger.refusals import Code, Refusal, RefusedError, bad_input
from ledger.wallets.commands import TakeBreak
from ledger.wallets.state import WalletState
from ledger.wallets.stream import WalletStream
from tables.writing import players
from tables.writing.unit import unit_of_work

NO_SUCH_PLAYER = Refusal("not_found", "No player has that id. Make the player first.")
# The server puts this character in place of bytes that are not UTF-8. An id with it is refused,
# because two different ids could otherwise become one.
_UNDECODABLE = "\ufffd"


def tidy_id(typed: str) -> str:
    """Checks an outside id. Letter case is kept, since other products' ids often depend on it."""
    outside_id = typed.strip()
    is_readable = outside_id.isprintable() and _UNDECODABLE not in outside_id
    if not (is_readable and 0 < len(outside_id) <= LONGEST_OUTSIDE_ID):
        raise bad_input(f"a player's id is 1 to {LONGEST_OUTSIDE_ID} printable characters in UTF-8")
    return outside_id


def find(outside_id: str) -> Player:
    """Finds a player by outside id, so that a key cannot reach the site's own players."""
    if player := _look_up(outside_id):
        return player
    raise RefusedError(NO_SUCH_PLAYER)


def _look_up(outside_id: str) -> Player | None:
    return Player.objects.filter(outside__outside_id=tidy_id(outside_id)).first()


def make(outside_id: str) -> Player:
    with unit_of_work():
        player = players.enrol("outside", cents=0)
        OutsidePlayer.objects.create(player=player, outside_id=tidy_id(outside_id))
    return player


def put(outside_id: str, name: str | None, actor: int, *, fit: bool = False) -> Player:
    """Makes the player if they are new, and gives them the name. A refusal changes nothing.

    With `fit`, a name that would be refused gives way to the closest one that is free.
    """
    name = None if name is None else spelling.tidy(name)
    player = _look_up(outside_id) or _make_named(outside_id, name, actor, fit)
    if name is not None and _needs_renaming(player, name, fit):
        with still_open(player):
            player.refresh_from_db()  # A copy of the request, or staff, may have come first.
            if _needs_renaming(player, name, fit):
                _give_name(player, name, fit)
                LogEntry.objects.create(
                    kind=LogEntry.Kind.PLAYER_RENAMED, actor_id=actor, subject_id=player.pk
                )
    return player


def _needs_renaming(player: Player, name: str, fit: bool) -> bool:
    """Whether to apply a name. A product may send it at each sign-in, and must not undo staff."""
    wanted = free_names.versions(name, player) if fit else [name]
    return bool(wanted) and not (
        player.username in wanted or free_names.was_withdrawn(player, wanted)
    )


def _make_named(outside_id: str, name: str | None, actor: int, fit: bool) -> Player:
    try:
        with unit_of_work():
            player = make(outside_id)
            if name is not None and _needs_renaming(player, name, fit):
                _give_name(player, name, fit)
            LogEntry.objects.create(
                kind=LogEntry.Kind.PLAYER_MADE, actor_id=actor, subject_id=player.pk
            )
    except IntegrityError:  # Another request made the same player first.
        return find(outside_id)
    return player


def _give_name(player: Player, name: str, fit: bool) -> None:
    if fit:
        for free in free_names.close_to(name, player):
            with suppress(ValidationError):  # Someone else has just taken this name.
                return names.give(player, free)
        raise RefusedError(Refusal("name_taken", names.taken().messages[0]))
    if len(name) > names.LONGEST:
        raise bad_input(f"a name has at most {names.LONGEST} characters")
    try:
        names.check(name, player)
        names.give(player, name)
    except ValidationError as error:
        code: Code = "name_taken" if error.code == names.TAKEN else "bad_input"
        raise RefusedError(Refusal(code, error.messages[0])) from error


def sign_out(player: Player, actor: int) -> None:
    """Ends the player's sessions, tokens and launch links."""
    with still_open(player):
        sign_ins.end_sessions_and_tokens(player)
        LogEntry.objects.create(kind=LogEntry.Kind.SIGNED_OUT, actor_id=actor, subject_id=player.pk)


def start_break(player: Player, until: int, actor: int, reason: str) -> None:
    with still_open(player), unit_of_work() as work:
        wallet = work.lock(WalletStream, player.pk)
        work.run(wallet, TakeBreak(until))
        LogEntry.objects.create(
            kind=LogEntry.Kind.REASON_GIVEN,
            actor_id=actor,
            subject_id=player.pk,
            reason=reason,
            stream=wallet.name,
            version=wallet.version,
        )


def close(player: Player, actor: int) -> None:
    """Closes the account, unless the player is on a break or suspended by staff.

    The next `put` of the same id makes a new player, who would otherwise escape both.
    """
    with still_open(player) as wallet:
        if wallet.terms.suspended_by_staff or wallet.terms.break_until > clock.now():
            cause = "suspended by staff" if wallet.terms.suspended_by_staff else "on a break"
            sentence = f"That player is {cause}, so their account cannot be closed."
            raise RefusedError(Refusal("excluded", sentence))
        if closing.has_chips_on_a_table(wallet):
            sentence = "That player has chips on a table. Try again when the round has ended."
            raise RefusedError(Refusal("illegal_move", sentence))
        closing.close_regardless(player, actor)


@contextmanager
def still_open(player: Player) -> Iterator[WalletState]:
    """Holds the lock that closing takes, so that nothing is added to an account just erased."""
    with unit_of_work() as work:
        wallet = work.lock(WalletStream, player.pk)
        if wallet.holder.is_closed:
            raise RefusedError(NO_SUCH_PLAYER)
        yield wallet.state
