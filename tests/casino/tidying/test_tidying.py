from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.sessions.models import Session

from casino.accounts.models import Submission
from casino.celery import app
from casino.console.models import Alert, Look
from casino.integration.models import Delivery, Webhook
from casino.models import LastRun
from casino.proof.models import AuditRun
from casino.tidying import tasks
from ledger import clock
from ledger.models import FeedItem
from tables import models
from tables.blackjack.rules import Rules
from tables.coaching import stored_odds
from tables.writing import heartbeat
from tests.support.gambler import Gambler

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _unhurried(monkeypatch):
    monkeypatch.setattr(tasks, "SECONDS_PER_TURN", 120)


def steady_clock():
    heartbeat.beat()
    models.Heartbeat.objects.update(up_since=clock.now() - 2 * clock.HOUR)


def alert(at, **columns):
    return Alert(alarm=models.Incident.objects.create(at=at, kind="audit_failed"), **columns)


def audit(at, **columns):
    return AuditRun(origin="nightly", started_at=at, alive_at=at, **columns)


# How many days each is kept, and a row of it from a given time.
def delivery(at, state):
    webhook, _ = Webhook.objects.get_or_create(created_at=1)
    return Delivery(webhook=webhook, item_number=1, queued_at=at, state=state)


KEPT = {
    "delivery": (30, lambda at: delivery(at, "failed")),
    "lockout": (1, lambda at: AccessAttempt(username=str(at), failures_since_start=1)),
    "choices": (30, lambda at: models.StoredChoices(player_id=1, round=str(at), stored_at=at)),
    "review": (30, lambda at: models.Review(player_id=1, round=str(at), stored_at=at)),
    "sent alarm": (30, lambda at: alert(at, due_at=None)),
    "day's checkpoint": (30, lambda at: Alert(day=clock.to_datetime(at).date())),
    "feed item": (30, lambda at: FeedItem(restore=0, at=at)),
    "form": (90, lambda at: Submission(digest=str(at), reloadable=True, sent_at=at)),
    "look": (400, lambda at: Look(at=at, hour=at // clock.HOUR, member_id=1, what="download")),
    "audit": (400, lambda at: audit(at, result="passed")),
}


@pytest.mark.parametrize(("days", "row_from"), KEPT.values(), ids=KEPT)
def test_a_row_goes_once_it_is_too_old_and_the_clock_is_trusted(days, row_from):
    rows = []
    for age in (days + 2, days - 0.9):
        at = clock.now() - int(age * clock.DAY)
        rows.append(row := row_from(at))
        row.save()
        AccessAttempt.objects.filter(username=str(at)).update(attempt_time=clock.to_datetime(at))
    table = type(row).objects
    heartbeat.beat()
    models.Heartbeat.objects.update(up_since=clock.now())
    tasks.tidy()
    assert table.count() == 2
    steady_clock()
    tasks.tidy()
    assert table.get() == rows[1]


def test_what_accountability_needs_outlasts_every_rule():
    alert(0, due_at=None).save()
    kept = [
        alert(0, due_at=1),
        audit(0, result="failed"),
        audit(0, result="passed", started_by_id=1),
    ]
    for row in kept:
        row.save()
    steady_clock()
    tasks.tidy_logs()
    tasks.tidy()
    assert [*Alert.objects.all(), *AuditRun.objects.order_by("id")] == kept
    assert models.Incident.objects.count() == 2


def test_only_the_odds_of_rules_that_no_game_ever_had_are_dropped():
    models.StoredOdds.objects.all().delete()
    played_by = models.Game.objects.get(name="classic").current.rules
    for rule_set in (played_by, Rules(decks=3)):
        models.StoredOdds.objects.create(rules=stored_odds._row_key(rule_set))
    tasks.tidy()
    assert models.StoredOdds.objects.get().rules == stored_odds._row_key(played_by)


def test_a_site_that_is_never_up_for_an_hour_tidies_as_of_its_last_tidying(wait):
    for age in (31, 29):
        stored_at = clock.now() - age * clock.DAY
        models.Review.objects.create(player_id=1, round=str(age), stored_at=stored_at)
    LastRun.record(LastRun.Job.TIDYING)
    wait(1000 * 86_400, sweep=False)
    heartbeat.beat()
    tasks.tidy()
    assert models.Review.objects.get().round == "29"


def test_the_logs_task_is_on_the_schedule():
    scheduled = {entry["task"] for entry in app.conf.beat_schedule.values()}
    assert {tasks.tidy_logs.name} <= scheduled <= set(app.tasks)


def test_a_flood_of_failed_sign_ins_never_pushes_out_an_alarm():
    models.Incident.objects.create(id=1, at=0, kind="audit_failed")
    for number in (2, 2 + tasks.LOG_ROWS_KEPT):
        models.Incident.objects.create(id=number, at=0, kind="sign_in_failed")
    tasks.tidy_logs()
    kinds = models.Incident.objects.order_by("id").values_list("kind", flat=True)
    assert list(kinds) == ["audit_failed", "sign_in_failed"]


def test_a_flood_of_deliveries_pushes_out_only_delivered_ones():
    states = dict(enumerate(["failed", "waiting", *["delivered"] * 4], 1))
    for number, state in (states | {5 + tasks.LOG_ROWS_KEPT: "delivered"}).items():
        row = delivery(clock.now(), state)
        row.id = number
        row.save()
    tasks.tidy_logs()
    kept = Delivery.objects.order_by("id").values_list("state", flat=True)
    assert list(kept) == ["failed", "waiting", "delivered", "delivered"]


def test_the_log_of_late_commands_is_bounded():
    gambler = Gambler()
    for version in (100, 101, 102):
        gambler.send("stand", version=version)
    first = models.LateCommand.objects.get(seen_version=100)
    models.LateCommand.objects.filter(seen_version=102).update(id=first.id + tasks.LOG_ROWS_KEPT)
    tasks.tidy_logs()
    assert sorted(models.LateCommand.objects.values_list("seen_version", flat=True)) == [101, 102]


def test_a_clock_that_jumps_years_ahead_deletes_no_guests_session(wait):
    expiry = clock.to_datetime(clock.now()) + timedelta(days=1)
    Session.objects.create(session_key="guest", expire_date=expiry)
    heartbeat.beat()
    wait(1000 * 86_400, sweep=False)
    for _ in range(2):  # Before the heartbeat shows the jump, and after.
        tasks.tidy_logs()
        heartbeat.beat()
    assert Session.objects.exists()
    steady_clock()
    tasks.tidy_logs()
    assert not Session.objects.exists()


def test_counts_of_attempts_are_bounded_in_number_and_in_age():
    steady_clock()
    now, newest = clock.now(), 1 + tasks.LOG_ROWS_KEPT
    for number, since in ((1, now), (2, now - 2 * clock.DAY), (newest, now)):
        models.AttemptCount.objects.create(id=number, key=str(number), since=since, count=1)
    tasks.tidy_logs()
    assert models.AttemptCount.objects.get().id == newest
