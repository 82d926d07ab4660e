"""What operators do to games, tables and the casino. Each act's event says who did it and why.

`seen` is the revision that the operator last read, or 0 for something that they expect to be new.
"""

import re

from django.conf import settings
from django.db.models import Q, QuerySet

from ledger import clock, keys
from ledger.prepared import Argument, Query, prepared
from ledger.refusals import (
    Refusal,
    RefusedError,
    already,
    bad_input,
    gettext_noop,
    unless_already_so,
)
from ledger.stream import last_notable
from ledger.work import Work
from tables import models
from tables.blackjack.commands import Command
from tables.blackjack.refusals import ALREADY_OPEN, RETIRED
from tables.blackjack.rules import PRIVATE_SPOTS, SHARED_SPOTS, Game, Rules
from tables.models.projections import TableQuerySet
from tables.reading.lobby import games, private_table_id
from tables.streams.casino import (
    CASINO,
    CasinoPaused,
    CasinoResumed,
    CasinoStream,
    KeyInstalled,
    SiteRestored,
)
from tables.streams.game import GameStream, SaveRules, SetRetired
from tables.streams.table import TableStream, table_stream
from tables.writing import dealing, orders, rollbacks, void_alarm, writer
from tables.writing.messages import Request
from tables.writing.pacing import submit_in_steps
from tables.writing.unit import unit_of_work

NAME = "[a-z0-9][a-z0-9_-]{0,63}"
TABLE_CHANGES = ("change_game", "pause", "resume")
_PRIVATE_ID = r"p\d+g\d+"
_ROOM_TABLE_ID = r"room-[0-9a-f]{10}-\d+"


def tidy_name(typed: str) -> str:
    name = typed.strip().lower()
    if not re.fullmatch(NAME, name):
        raise bad_input(
            f"{typed!r} is not a name: use up to 64 letters, digits, - and _, "
            "starting with a letter or a digit"
        )
    return name


@prepared
def _game(name: Argument) -> Query:
    return models.Game.objects.filter(name=name)


def game_named(name: str) -> models.Game:
    if not (found := _game(tidy_name(name))):
        known = ", ".join(each.name for each in games())
        cause = gettext_noop("there is no game named %(name)s; the games are %(known)s")
        raise bad_input(cause, name=repr(name), known=known)
    return readable(found[0])


def readable(game: models.Game) -> models.Game:
    if game.is_damaged:
        sentence = gettext_noop("The rules of %(game)s are damaged, so it is not offered.")
        raise RefusedError(Refusal("unavailable", sentence, {"game": game.name}))
    return game


def offered(game: models.Game) -> Game:
    if game.retired:
        raise RefusedError(RETIRED)
    return game.current


def save_game(
    name: str, rules: Rules, actor: int | None, reason: str, seen: int | None = None
) -> Game:
    """Changes a game's rules, or creates the game if there is none of that name."""
    name = tidy_name(name)
    tables = models.Table.objects.filter(game=name)
    with unit_of_work() as work:
        game = _lock_game(work, name, seen)
        # A tournament keeps the rules that it began with, so only the other rooms count.
        endless = models.Room.objects.filter(
            game=name, ended_at=None, rounds=None, status="playing"
        )
        is_shared = tables.shared().exists() or endless.exists()
        spots = SHARED_SPOTS if is_shared else PRIVATE_SPOTS
        work.run(game, SaveRules(rules, actor, reason, spots, models.Game.objects.count()))
    catch_up(_in_use(tables))
    return Game(name, game.version, rules)


def set_game_retired(
    name: str, retired: bool, actor: int | None, reason: str, seen: int | None = None
) -> None:
    """Retiring a game closes all of its tables, and reinstating it opens them again."""
    with unit_of_work() as work:
        game = _lock_game(work, game_named(name).name, seen)
        work.run(game, SetRetired(retired, actor, reason, len(games())))
    catch_up(_in_use(models.Table.objects.filter(game=game.state.name)))


def _lock_game(work: Work, name: str, seen: int | None) -> GameStream:
    work.lock(CasinoStream, CASINO)
    game = work.lock(GameStream, name)
    work.expect(seen, game.version)
    return game


def open_table(
    table: str, game: str, actor: int | None, reason: str, seen: int | None = None
) -> str:
    table = tidy_name(table)
    if re.fullmatch(_PRIVATE_ID, table):
        raise bad_input(f"ids like {table!r} are kept for private tables")
    if re.fullmatch(_ROOM_TABLE_ID, table):
        raise bad_input(f"ids like {table!r} are kept for rooms' tables")
    _order(table, Command("open", actor, reason=reason, game=game_named(game).current), seen)
    return table


def private_opening(player: int, game: models.Game) -> Command:
    return Command("open", player, game=offered(game), owner=player)


def open_private_table(player: int, game_name: str) -> str:
    game = game_named(game_name)
    table = private_table_id(player, game)
    if not models.Table.objects.filter(id=table).exists():
        with unless_already_so():
            writer.order(table, private_opening(player, game))
    return table


def change_table_game(
    table: str, game: str, actor: int | None, reason: str, seen: int | None = None
) -> None:
    if re.fullmatch(_PRIVATE_ID, table):
        raise bad_input("a private table keeps the game that it was opened for")
    _leave_to_its_room(table)
    wanted = game_named(game).current
    _order(table, Command("change_game", actor, reason=reason, game=wanted), seen)
    submit_in_steps([Request(table)])  # This reopens the table if its last game was retired.


def set_table_paused(
    table: str, paused: bool, actor: int | None, reason: str, seen: int | None = None
) -> None:
    _leave_to_its_room(table)
    _order(table, Command("pause" if paused else "resume", actor, reason=reason), seen)


def set_table_closed(
    table: str, closed: bool, actor: int | None, reason: str, seen: int | None = None
) -> None:
    """Closes or reopens a table. Closing returns undealt bets, and lets a dealt round finish."""
    if re.fullmatch(_PRIVATE_ID, table):
        raise bad_input("a private table closes only when its game is retired")
    _leave_to_its_room(table)
    order = Command("pause" if closed else "resume", actor, reason=reason, scope="closed")
    _order(table, order, seen)


def table_revision(table: str) -> int:
    """A table's version moves with every card, so its revision counts only operators' changes."""
    return last_notable(table_stream(table), *TABLE_CHANGES) or 1


def _order(table: str, order: Command, seen: int | None = None) -> None:
    with unit_of_work() as work:
        if order.sets_shared_game:
            work.lock(CasinoStream, CASINO)
        state = work.lock(TableStream, table).state
        work.expect(seen, state.version and table_revision(table))
        if state.version and order.game:
            is_running = (state.next_game or state.game).name == order.game.name
            if is_running:
                runs_it = already("The table already runs that game.")
                raise RefusedError(ALREADY_OPEN if order.type == "open" else runs_it)
            if order.type == "open":
                raise bad_input("that table is already open, with another game")
        if order.game:
            offered(models.Game.objects.get(name=order.game.name))
        orders.give(work, [Request(table, order)])


def _leave_to_its_room(table: str) -> None:
    """Refuses a room's table: if an operator stopped it, the others would wait for ever."""
    if models.Table.objects.filter(id=table).exclude(book="").exists():
        raise bad_input("that table belongs to a room; close the room instead")


def void_round(table: str, number: int, actor: int | None, reason: str) -> None:
    _order(table, Command("void", actor, reason=reason, round=number))
    void_alarm.raise_if_due(table, number, actor)


def casino_revision() -> int:
    kinds = CasinoPaused, CasinoResumed, KeyInstalled, SiteRestored
    return last_notable(CASINO, *[kind.type for kind in kinds])


def set_casino_paused(
    paused: bool, actor: int | None, reason: str, seen: int | None = None
) -> None:
    with unit_of_work() as work:
        casino = work.lock(CasinoStream, CASINO)
        work.expect(seen, casino_revision())
        work.run(casino, (CasinoPaused if paused else CasinoResumed)(actor, reason))
    catch_up(_in_use(models.Table.objects.all()))


def replace_key(reason: str) -> None:
    """Starts dealing with the key that is in place, making one if there is none.

    Rounds that were opened under another key are voided and refunded.
    """
    with unit_of_work() as work:
        work.run(work.lock(CasinoStream, CASINO), _installation(reason))
    catch_up(models.Table.objects.all())


def record_restore(reason: str, *, key_lost: bool = False) -> int:
    """Voids every open round, since its seed may have been published after the backup.

    Returns the version of the restore's event.
    """
    with unit_of_work(restoring=True) as work:
        casino = work.lock(CasinoStream, CASINO)
        if key_lost:
            work.run(casino, _installation(reason))
        version = rollbacks.record_restore(work, casino, reason)
    catch_up(models.Table.objects.all())
    return version


def _installation(reason: str) -> KeyInstalled:
    keys.read_or_create(settings.DATA_DIR, dealing.KEY_NAME)
    return KeyInstalled(None, reason, dealing.dealer().fingerprint)


def catch_up(tables: QuerySet[models.Table]) -> None:
    """Makes each table apply what is due now, so that its watchers see the change at once."""
    submit_in_steps([Request(table) for table in sorted(set(tables.values_list("id", flat=True)))])


def _in_use(tables: TableQuerySet) -> QuerySet[models.Table]:
    """The tables that someone may be looking at. The rest catch up when their player returns."""
    recently = clock.now() - clock.HOUR
    # Each condition has an index, but SQLite would read every table if they were joined by OR.
    # Newer SQLites would also do so to drop a union's repeats, so a table may be listed twice.
    open_rooms = models.Room.objects.filter(ended_at=None)
    in_open_room = Q(book__gt="", book__in=open_rooms.values("id"))
    reasons = in_open_room, Q(deadline__isnull=False), Q(at__gt=recently)
    return tables.shared().union(*(tables.filter(reason) for reason in reasons), all=True)
