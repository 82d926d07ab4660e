"""What a wrong clock leaves behind outside the ledger holds no one up once it is corrected."""

import time
from datetime import timedelta

import pytest
from axes.handlers.proxy import AxesProxyHandler
from axes.models import AccessAttempt
from django.core.exceptions import ValidationError
from django.utils import timezone
from django_otp.oath import totp

from casino.console.access import second_factor
from casino.proof import runs
from casino.proof.models import AuditRun
from casino.website import history_search
from casino.website.views import history
from ledger import clock
from ledger.models import Player
from tables.models import Incident
from tables.reading import attempts
from tests.support.gambler import Gambler

pytestmark = pytest.mark.django_db
DAY = 86_400


@pytest.mark.parametrize("ends", [False, True])
def test_a_query_agrees_with_has_passed(ends):
    first, last = clock.not_passed(5, 100, ends=ends)
    for since in range(90, 111):
        stored = since + 5 if ends else since
        assert (first <= stored <= last) != clock.has_passed(5, since, 100)


def test_a_rate_limit_lasts_ten_minutes_at_most_whatever_the_clock_does(settings, time_machine):
    settings.ATTEMPT_RATES = {"sign_in": 1}
    wall = time.time()
    for start in (wall, wall + 600, wall + DAY, wall - DAY):
        time_machine.move_to(start, tick=False)
        attempts.allow("sign_in", "someone")
        time_machine.move_to(start + 599, tick=False)
        with pytest.raises(ValidationError):
            attempts.allow("sign_in", "someone")


def test_a_lockout_dated_ahead_lasts_fifteen_minutes(rf):
    Player.objects.create_user("ada")
    now = timezone.now()
    AccessAttempt.objects.create(username="ada", ip_address="127.0.0.1", failures_since_start=5)
    AccessAttempt.objects.update(attempt_time=now + timedelta(days=1))
    assert AxesProxyHandler.is_locked(rf.post("/"), {"username": "ada"})
    later = rf.post("/")
    AxesProxyHandler.update_request(later)
    later.axes_attempt_time = now + timedelta(minutes=16)
    assert not AxesProxyHandler.is_locked(later, {"username": "ada"})


def test_a_code_refused_while_the_clock_was_ahead_does_not_lock_staff_out():
    device = second_factor.device_of(Player.objects.create_superuser("boss"))
    device.throttling_failure_count = 1
    device.throttling_failure_timestamp = timezone.now() + timedelta(days=1)
    device.save()
    assert second_factor.accepts(device, f"{totp(device.bin_key):06}")


def test_an_audit_that_died_while_the_clock_was_ahead_blocks_no_other(wait):
    wait(DAY)
    dead = runs.register(AuditRun.Origin.NIGHTLY)
    wait(-DAY)
    assert dead.state == "abandoned"
    assert runs.register(AuditRun.Origin.NIGHTLY)


def test_an_audit_made_while_the_clock_was_ahead_does_not_count_for_that_night(wait):
    night = timezone.localdate()
    wait(DAY)
    runs.register(AuditRun.Origin.NIGHTLY, night=night)
    AuditRun.objects.update(result=AuditRun.Result.PASSED)
    wait(-DAY)
    assert runs.register(AuditRun.Origin.NIGHTLY, night=night)


def test_a_lasting_fault_is_reported_once_a_day_after_the_clock_was_ahead(wait):
    wait(30 * DAY)
    since = clock.now() - 1
    for seconds, reports in [(0, 1), (-30 * DAY, 2), (60, 2), (DAY, 3)]:
        wait(seconds)
        Incident.report_once("fault", "subject", "detail", since)
        assert Incident.objects.count() == reports


def test_a_players_totals_and_chart_include_rounds_that_are_dated_ahead(wait):
    gambler = Gambler()
    wait(DAY)
    gambler.play_round()
    wait(-DAY, sweep=False)
    assert history_search.totals(gambler.id, history_search.Search())["rounds"] == 1
    assert history.balance_chart(gambler.id, None, None).last[1] == gambler.wallet_state.balance
