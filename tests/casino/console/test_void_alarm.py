"""One alarm is raised when one actor voids more than a few dealt rounds in 24 hours."""

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from casino.console.alarms import send_due
from casino.integration import keys
from casino.integration.models import OutsidePlayer
from ledger.models import NewFeedItem
from tables.models import Incident, Round
from tables.writing import operating
from tests.casino.console.pages import address, send, text
from tests.support.alert_receiver import AlertReceiver
from tests.support.gambler import Gambler

pytestmark = pytest.mark.django_db
HOUR = 3600


@pytest.fixture(autouse=True)
def _no_blackjacks(stack):
    stack("TS 9H 6D 8C")


def open_round(*, dealt=True):
    gambler = Gambler()
    (gambler.deal if dealt else gambler.bet)()
    return gambler.table


def void(actor, times=1, *, dealt=True):
    for _ in range(times):
        operating.void_round(open_round(dealt=dealt), 1, actor, "A dispute")


def alarms():
    return list(Incident.objects.filter(kind="many_voids").values_list("subject", flat=True))


@pytest.mark.sqlite_only
def test_the_fourth_void_in_the_console_raises_one_alarm_that_is_shown_fed_and_sent(
    console, boss, settings
):
    keys.make("shop", ["feed"])
    rounds = [f"{open_round()}-1" for _ in range(6)]
    for count, round in enumerate(rounds, 1):
        assert send(console, address("void", round), reason="A dispute").status_code == 302
        assert alarms() == [f"#{boss.pk}"] * (count > 3)
    detail = f"boss voided 4 dealt rounds in 24 hours: {', '.join(rounds[:4])}."
    dashboard = text(console.get(address("index")))
    assert "Many rounds voided" in dashboard
    assert detail in dashboard
    assert NewFeedItem.objects.filter(type="alarm.raised").count() == 1
    with AlertReceiver() as receiver:
        settings.ALERT_URL = receiver.url
        send_due()
    assert receiver.titles() == ["Many rounds voided"]
    assert detail in receiver.taken[0]["message"]


@pytest.mark.sqlite_only
def test_a_key_raises_it_too_and_its_repeats_do_not_count(client):
    secret = keys.make("shop", ["rounds:void"])
    for count in range(1, 5):
        gambler = Gambler()
        OutsidePlayer.objects.create(player=gambler.player, outside_id=str(count))
        gambler.deal()
        path = f"/api/v1/operator/rounds/{gambler.table}-1/void"
        for _ in range(2):
            sent = path, {"reason": "A dispute"}, "application/json"
            assert client.post(*sent, HTTP_AUTHORIZATION=f"Bearer {secret}").status_code == 200
        assert alarms() == [f"#{keys.find(secret).pk}"] * (count > 3)


def test_only_one_actors_dealt_rounds_of_the_last_24_hours_count(boss, member, wait):
    void(boss.pk, 3)
    wait(24 * HOUR, sweep=False)
    void(boss.pk, 4, dealt=False)
    void(member("Floor manager").pk, 3)
    void(boss.pk, 3)
    wait(23 * HOUR, sweep=False)
    assert alarms() == []
    void(boss.pk)
    assert alarms() == [f"#{boss.pk}"]


def test_the_command_line_is_an_actor_but_the_site_is_not():
    for _ in range(4):
        open_round()
    operating.record_restore("From a backup")
    void(None, 3)
    assert alarms() == []
    void(None)
    assert alarms() == ["command line"]


@pytest.mark.sqlite_only
def test_an_actor_who_goes_on_raises_it_again_the_next_day(boss, wait):
    for days in (1, 2):
        void(boss.pk, 5)
        assert len(alarms()) == days
        wait(24 * HOUR, sweep=False)


def test_old_voids_add_nothing_to_the_cost_of_a_new_one(boss, wait):
    def queries_of_a_void():
        wait(24 * HOUR, sweep=False)
        table = open_round()
        with CaptureQueriesContext(connection) as queries:
            operating.void_round(table, 1, boss.pk, "A dispute")
        return len(queries)

    at_first = queries_of_a_void()
    void(boss.pk, 6)
    assert queries_of_a_void() == at_first


def test_a_void_is_not_reported_as_failed_if_only_its_alarm_fails(boss, monkeypatch, caplog):
    def fail(*_, **__):
        raise OperationalError("database is locked")

    monkeypatch.setattr(Incident, "save", fail)
    void(boss.pk, 4)
    assert Round.objects.filter(voided=True).count() == 4
    assert "could not be counted" in caplog.text
