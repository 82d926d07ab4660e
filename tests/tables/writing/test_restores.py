"""Which rounds a restore voids, and what the audit makes of it."""

import errno

import pytest
from django.core.management import call_command
from django.db import connection

from casino.console.queries.significant import newest_events
from ledger.models import Event
from tables import models
from tables.streams.casino import CASINO, CasinoStream, SiteRestored
from tables.writing import operating, rollbacks
from tables.writing.floor import Directives
from tables.writing.unit import unit_of_work
from tests.support.gambler import Gambler

pytestmark = pytest.mark.django_db


def restore_count():
    return Event.objects.filter(type=SiteRestored.type).count()


def restore_as_first_released():
    """Cut short before any table had caught up."""
    with unit_of_work() as work:
        work.run(work.lock(CasinoStream, CASINO), SiteRestored(None, "test"))


def test_a_restore_voids_a_round_that_opened_later_by_the_clock(wait):
    wait(3600)
    gambler = Gambler()
    gambler.bet()
    wait(-3600, sweep=False)
    operating.record_restore("test")
    assert (gambler.wallet_state.held, gambler.view["round"]) == (0, 2)
    call_command("audit")


@pytest.mark.parametrize(
    "restore", [lambda: operating.record_restore(""), restore_as_first_released]
)
def test_a_restore_spares_a_later_round_that_opened_earlier_by_the_clock(wait, restore):
    wait(3600)
    restore()
    wait(-3600, sweep=False)
    gambler = Gambler()
    assert not models.Round.objects.get(id=gambler.play_round()).voided
    call_command("audit")


def test_a_restore_without_a_number_voids_only_the_rounds_opened_before_it(monkeypatch, wait):
    behind = Gambler()
    behind.bet()
    wait(1)
    restore_as_first_released()
    with monkeypatch.context() as released:
        released.setattr(Directives, "read", lambda read=Directives.read: unnumbered(read()))
        later = Gambler()
        later.bet()
    assert (behind.view["round"], behind.wallet_state.held) == (2, 0)
    assert (later.view["round"], later.wallet_state.held) == (1, 1000)
    assert not models.Round.objects.get(id=later.play_round()).voided
    call_command("audit")


def unnumbered(directives):
    directives.last_restore = 0
    return directives


def test_the_audit_finds_a_round_that_was_played_through_a_restore(monkeypatch, capsys):
    gambler = Gambler()
    monkeypatch.setattr(Directives, "orders", lambda directives, table: ())
    operating.record_restore("test")
    gambler.play_round()
    with pytest.raises(Exception, match="Faults were found"):
        call_command("audit")
    assert "was open at restore 1, and was not voided" in capsys.readouterr().out


def test_the_audit_finds_a_round_that_names_a_restore_that_never_was(capsys):
    models.Casino.objects.update(last_restore=7)
    Gambler()
    models.Casino.objects.update(last_restore=0)
    with pytest.raises(Exception, match="Faults were found"):
        call_command("audit")
    assert "never recorded restore 7" in capsys.readouterr().out


def test_operators_see_a_rollback_among_the_alarms(undone):
    gambler = Gambler()
    with undone():
        gambler.bet()
    assert gambler.refusal("bet", bets={1: 100}) == "stale"
    [alarm] = newest_events("alarms").rows
    assert (alarm.title, alarm.tone) == ("Database went back", "alarm")
    assert newest_events("floor").rows[0].reason == rollbacks.EVENTS_LOST


def test_a_restore_with_the_key_lost_is_recorded_once(undone):
    gambler = Gambler()
    with undone():
        gambler.bet()
    operating.record_restore("test", key_lost=True)
    gambler.play_round()
    assert restore_count() == 1


def test_with_no_room_for_notes_only_postgresql_plays_on(monkeypatch):
    def full_disk(folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    gambler = Gambler()
    with monkeypatch.context() as full:
        full.setattr(rollbacks, "CommitNotes", full_disk)
        full.setattr(rollbacks._this_thread, "notes", None)
        refused = "error" in gambler.send("bet", bets={1: 100})
    assert refused == (connection.vendor == "sqlite")
    gambler.bet()
    assert restore_count() == 0
