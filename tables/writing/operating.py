"""What operators do to games, tables and the casino. Each act's event says who did it and why."""

import re

from django.conf import settings
from django.db.models import Q, QuerySet

from ledger import clock, keys
from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.refusals import RETIRED, RefusedError, bad_input, gettext_noop
from tables.blackjack.rules import PRIVATE_SPOTS, SHARED_SPOTS, Game, Rules
from tables.reading.lobby import games, private_table_id
from tables.streams import casino as casino_events
from tables.streams.casino import locked_casino
from tables.streams.game import GameCreated, GameReinstated, GameRetired, GameStream, RulesChanged
from tables.writing import dealing, rollbacks, void_alarm, writer
from tables.writing.messages import Request
from tables.writing.pacing import submit_in_steps

NAME = "[a-z0-9][a-z0-9_-]{0,63}"
_PRIVATE_ID = r"p\d+g\d+"
_ROOM_TABLE_ID = r"room-[0-9a-f]{10}-\d+"
_FOR_EVERYONE = Q(owner=None, book="")


def tidy_name(typed: str) -> str:
    name = typed.strip().lower()
    if not re.fullmatch(NAME, name):
        raise bad_input(
            f"{typed!r} is not a name: use up to 64 letters, digits, - and _, "
            "starting with a letter or a digit"
        )
    return name


def game_named(name: str) -> models.Game:
    game = models.Game.objects.filter(name=tidy_name(name)).first()
    if game is None:
        known = ", ".join(each.name for each in games())
        cause = gettext_noop("there is no game named %(name)s; the games are %(known)s")
        raise bad_input(cause, name=repr(name), known=known)
    return game


def offered(game: models.Game) -> Game:
    if game.retired:
        raise RefusedError(RETIRED)
    return game.current


def save_game(name: str, rules: Rules, actor: int | None, reason: str) -> Game:
    """Creates a game, or changes its rules."""
    name = tidy_name(name)
    tables = models.Table.objects.filter(game=name)
    with locked_casino() as casino:
        rules.require_room_for(
            SHARED_SPOTS if tables.filter(_FOR_EVERYONE).exists() else PRIVATE_SPOTS
        )
        game = GameStream.load(name, casino.writes)
        if not game.version:
            number = models.Game.objects.count() + 1
            game.append(GameCreated(rules, actor, reason, number), clock.now())
        elif rules != game.state.rules:
            game.append(RulesChanged(rules, actor, reason, game.state.rules), clock.now())
        game.save_head()
    catch_up(_in_use(tables))
    return Game(name, game.version, rules)


def set_game_retired(name: str, retired: bool, actor: int | None, reason: str) -> None:
    """Retiring a game closes all of its tables, and reinstating it opens them again."""
    with locked_casino() as casino:
        game = GameStream.load(game_named(name).name, casino.writes)
        if game.state.retired == retired:
            raise bad_input(f"that game is {'already' if retired else 'not'} retired")
        if retired and len(games()) == 1:
            raise bad_input("the last game cannot be retired; pause the casino instead")
        kind = GameRetired if retired else GameReinstated
        game.append(kind(game.state.rules, actor, reason), clock.now())
        game.save_head()
    catch_up(_in_use(models.Table.objects.filter(game=game.state.name)))


def open_table(table: str, game: str, actor: int | None, reason: str) -> str:
    table = tidy_name(table)
    if re.fullmatch(_PRIVATE_ID, table):
        raise bad_input(f"ids like {table!r} are kept for private tables")
    if re.fullmatch(_ROOM_TABLE_ID, table):
        raise bad_input(f"ids like {table!r} are kept for rooms' tables")
    writer.order(table, Command("open", actor, reason=reason, game=offered(game_named(game))))
    return table


def private_opening(player: int, game: models.Game) -> Command:
    return Command("open", player, game=offered(game), owner=player)


def open_private_table(player: int, game_name: str) -> str:
    game = game_named(game_name)
    table = private_table_id(player, game)
    if not models.Table.objects.filter(id=table).exists():
        try:
            writer.order(table, private_opening(player, game))
        except RefusedError as error:
            if error.refusal.code != "illegal_move":  # Another tab opened it first.
                raise
    return table


def change_table_game(table: str, game: str, actor: int | None, reason: str) -> None:
    if re.fullmatch(_PRIVATE_ID, table):
        raise bad_input("a private table keeps the game that it was opened for")
    _leave_to_its_room(table)
    wanted = offered(game_named(game))
    writer.order(table, Command("change_game", actor, reason=reason, game=wanted))
    submit_in_steps([Request(table)])  # This reopens the table if its last game was retired.


def set_table_paused(table: str, paused: bool, actor: int | None, reason: str) -> None:
    _leave_to_its_room(table)
    writer.order(table, Command("pause" if paused else "resume", actor, reason=reason))


def set_table_closed(table: str, closed: bool, actor: int | None, reason: str) -> None:
    """As in a pause, undealt bets go back and a dealt round is played out."""
    if re.fullmatch(_PRIVATE_ID, table):
        raise bad_input("a private table closes only when its game is retired")
    _leave_to_its_room(table)
    order = Command("pause" if closed else "resume", actor, reason=reason, scope="closed")
    writer.order(table, order)


def _leave_to_its_room(table: str) -> None:
    """The other tables of a tournament would wait for ever for one that an operator stopped."""
    if models.Table.objects.filter(id=table).exclude(book="").exists():
        raise bad_input("that table belongs to a room; close the room instead")


def void_round(table: str, number: int, actor: int | None, reason: str) -> None:
    writer.order(table, Command("void", actor, reason=reason, round=number))
    void_alarm.raise_if_due(table, number, actor)


def set_casino_paused(paused: bool, actor: int | None, reason: str) -> None:
    with locked_casino() as casino:
        if casino.state.paused == paused:
            raise bad_input(f"the casino is {'already' if paused else 'not'} paused")
        kind = casino_events.CasinoPaused if paused else casino_events.CasinoResumed
        casino.append(kind(actor, reason), clock.now())
    catch_up(_in_use(models.Table.objects.all()))


def replace_key(reason: str) -> None:
    """Starts dealing with the key that is in place, making one if there is none.

    Rounds that were opened under another key are voided and refunded.
    """
    with locked_casino() as casino:
        _install_key(casino, reason)
    catch_up(models.Table.objects.all())


def record_restore(reason: str, *, key_lost: bool = False) -> None:
    """Voids every open round, since its seed may have been published after the backup."""
    with locked_casino() as casino:
        if key_lost:
            _install_key(casino, reason)
        rollbacks.append_restore(casino, reason)
    catch_up(models.Table.objects.all())


def _install_key(casino: casino_events.CasinoStream, reason: str) -> None:
    keys.read_or_create(settings.DATA_DIR, dealing.KEY_NAME)
    fingerprint = dealing.dealer().fingerprint
    casino.append(casino_events.KeyInstalled(None, reason, fingerprint), clock.now())


def catch_up(tables: QuerySet[models.Table]) -> None:
    """Makes each table apply what is due now, so that its watchers see the change at once."""
    submit_in_steps([Request(table) for table in tables.values_list("id", flat=True)])


def _in_use(tables: QuerySet[models.Table]) -> QuerySet[models.Table]:
    """The tables that someone may be looking at. The rest catch up when their player returns."""
    recently = clock.now() - clock.HOUR
    # Each of these has an index, but SQLite would read every table to answer them joined by OR.
    open_rooms = models.Room.objects.filter(ended_at=None)
    in_open_room = Q(book__gt="", book__in=open_rooms.values("id"))
    reasons = _FOR_EVERYONE, in_open_room, Q(deadline__isnull=False), Q(at__gt=recently)
    first, *others = (tables.filter(reason) for reason in reasons)
    return first.union(*others)
