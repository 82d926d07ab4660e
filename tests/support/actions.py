"""Every kind of action that writes an event, and the trials that each must come through.

`main` runs through `Site.python`, since a race and a kill need real commits and real processes.
"""

import json
import multiprocessing
import os
import secrets
import signal
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from django.db import connection, transaction
from django.test import TestCase

from casino import site_settings
from casino.accounts.access import closing, names
from casino.console import adjusting, inviting
from casino.console.access import staff
from casino.integration import keys, players
from ledger import clock, feed
from ledger.models import Event, NewFeedItem, Player
from ledger.refusals import RefusedError
from ledger.wallets import commands
from ledger.work import Work
from tables.blackjack.rules import Rules
from tables.models import Casino
from tables.rooms import hosting
from tables.writing import cashier, committing, operating, protection, rollbacks, transfers
from tables.writing.players import enrol
from tables.writing.unit import notice_rollback
from tests.support.gambler import Gambler
from tests.support.joining import set_joining
from tests.support.party import Party

RACERS = 3


class Action(NamedTuple):
    event: str  # The type of an event that it writes once.
    prepare: Callable[[], Callable[[], object]]
    feed_item: str | None = None
    changes_a_table: bool = False


def _name():
    return f"n{secrets.token_hex(4)}"


def _outsider():
    return players.make(_name())


def _boss():
    return names.create_staff(_name(), is_superuser=True)


def _game():
    name = operating.save_game(_name(), Rules(), None, "New").name
    operating.open_table(name, name, None, "New")
    return name


def _bet():
    gambler = Gambler()
    return partial(gambler.submit, gambler.request("bet", bets={1: 100}))


def _void():
    gambler = Gambler()
    gambler.bet()
    return partial(operating.void_round, gambler.table, 1, None, "Why")


def _pause_casino():
    return partial(operating.set_casino_paused, True, None, "Why", operating.casino_revision())


def _approve():
    approver = _boss()
    request = adjusting.adjust_or_ask(_outsider().pk, 10**9, _boss().pk, "Why", None)
    return partial(adjusting.decide, request.pk, approver, "Why", approved=True)


def _join():
    party = Party()
    return partial(hosting.join, party.id, enrol().pk, party.view()["invite"])


def _as_host(order, party):
    return partial(order, party.id, party.host)


def _wallet(command):
    return lambda: partial(protection.change, _outsider().pk, command)


ACTIONS = {
    # It comes first, or it would make idle tables void their rounds after earlier rollbacks.
    "pause the casino": Action("casino_paused", _pause_casino, changes_a_table=True),
    "bet": Action("bet_placed", _bet, changes_a_table=True),
    "make a player": Action("chips_issued", lambda: partial(players.put, _name(), None, None)),
    "top up": Action("chips_issued", lambda: partial(cashier.top_up, enrol(cents=0).pk, 100)),
    "adjust": Action(
        "balance_adjusted",
        lambda: partial(adjusting.adjust_or_ask, _outsider().pk, 100, _boss().pk, "Why", None, 0),
        "balance.adjusted",
    ),
    "approve": Action("balance_adjusted", _approve, "balance.adjusted"),
    "transfer": Action(
        "chips_transferred",
        lambda: partial(transfers.transfer, _outsider().pk, 100, _name(), 1),
        "chips.transferred",
    ),
    "limit": Action(
        "limit_set", _wallet(commands.SetLimits({"daily_loss": 5}, "key", None, "")), "limit.set"
    ),
    "break": Action(
        "break_taken", _wallet(commands.TakeBreak(clock.now() + clock.DAY)), "break.taken"
    ),
    "suspend": Action(
        "suspension_changed",
        _wallet(commands.SetSuspended(True, "operator", None, "")),
        "suspension.changed",
    ),
    "close an account": Action("account_closed", lambda: partial(closing.close, enrol())),
    "close an outside account": Action(
        "account_closed", lambda: partial(players.close, _outsider(), None), "player.closed"
    ),
    "revoke a key": Action(
        "api_key_revoked",
        lambda: partial(
            keys.revoke, keys.find(keys.make("shop", ["players"])), None, "Why", sign_out=True
        ),
    ),
    "withdraw an invitation": Action(
        "site_invitation_withdrawn",
        lambda: partial(inviting.withdraw, inviting.make(1, 1, None, "Why"), None, "Why"),
    ),
    "change who may join": Action(
        "joining_changed",
        lambda: partial(
            set_joining, "outside" if site_settings.read().joining == "open" else "open"
        ),
    ),
    "disable staff": Action(
        "rights_changed", lambda: partial(staff.change, _boss().pk, [], False, _boss(), "Why", 0)
    ),
    "create a game": Action(
        "game_created", lambda: partial(operating.save_game, _name(), Rules(), None, "Why", 0)
    ),
    "change rules": Action(
        "rules_changed",
        lambda: partial(operating.save_game, _game(), Rules(decks=8), None, "Why", 1),
        changes_a_table=True,
    ),
    "retire a game": Action(
        "game_retired",
        lambda: partial(operating.set_game_retired, _game(), True, None, "Why", 1),
        changes_a_table=True,
    ),
    "open a table": Action(
        "table_opened",
        lambda: partial(operating.open_table, _name(), "classic", None, "Why", 0),
        changes_a_table=True,
    ),
    "pause a table": Action(
        "table_paused",
        lambda: partial(operating.set_table_paused, _game(), True, None, "Why", 1),
        changes_a_table=True,
    ),
    "void": Action("stakes_refunded", _void, "round.ended", changes_a_table=True),
    "join a room": Action("member_joined", _join),
    "start a room": Action(
        "room_started", lambda: _as_host(hosting.start, Party()), changes_a_table=True
    ),
    "close a room": Action(
        "room_ended",
        lambda: _as_host(hosting.close, Party().start()),
        "room.ended",
        changes_a_table=True,
    ),
}


def _attempt(act):
    """A repeat may be refused, but only as a request is: a fault ends the process with 1."""
    try:
        act()
    except RefusedError as error:
        if error.refusal.code == "unavailable":
            raise


def _in_processes(*jobs):
    """Returns their exit codes."""
    connection.close()
    rollbacks._this_thread = rollbacks._ThisThread()  # A child must not share the slots' locks.
    processes = [multiprocessing.get_context("fork").Process(target=job) for job in jobs]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [process.exitcode for process in processes]


def _repeat(act, written):
    heard, items = [], NewFeedItem.objects.order_by("id").values_list("type", flat=True)
    committing.listeners[:] = [heard.extend]
    earlier_items = items.count()
    act()
    announced = any(result.before for result in heard)
    heard.clear()
    _attempt(act)
    return {
        "written": written(),
        "feed": list(items[earlier_items:]),
        "announced": [announced, any(result.before for result in heard)],
    }


def _race(act, written):
    start = multiprocessing.get_context("fork").Barrier(RACERS)

    def run():
        connection.ensure_connection()
        start.wait()
        _attempt(act)

    return {"exits": _in_processes(*[run] * RACERS), "written": written()}


def _kill(act, written):
    flush = Work.flush

    def flush_and_die(work):
        flush(work)
        if work.last_entry:
            os.kill(os.getpid(), signal.SIGKILL)

    def run():
        Work.flush = flush_and_die
        act()

    exits, after_the_kill = _in_processes(run), written()
    act()
    return {"exits": exits, "written": [after_the_kill, written()]}


def _rollback(act, written):
    restores = Event.objects.filter(type="site_restored")
    before = restores.count()
    with transaction.atomic():
        with TestCase.captureOnCommitCallbacks(execute=True):
            act()
        transaction.set_rollback(True)
    notice_rollback()
    return {"restores": restores.count() - before}


def _try(action, trial):
    if Casino.objects.get().paused:
        operating.set_casino_paused(False, None, "Why")
    act, events = action.prepare(), Event.objects.filter(type=action.event)
    before = events.count()
    return trial(act, lambda: events.count() - before)


def main():
    feed.add_reader("test")
    Player.objects.create(username="first")  # The transfers name it as their actor.
    trials = {"repeat": _repeat, "race": _race, "kill": _kill, "rollback": _rollback}
    found = {
        name: {trial: _try(action, trials[trial]) for trial in trials}
        for name, action in ACTIONS.items()
    }
    print(json.dumps(found))
