"""Reports give what the quarter-hours give, however much of them is rolled up."""

import random
from collections import defaultdict
from contextlib import suppress
from datetime import date, timedelta

import pytest
from django.db import InternalError, transaction
from django.db.models import F

from casino.console.queries import totals
from casino.console.queries.statement import statement_for
from casino.console.queries.totals import Figures, Period
from casino.proof.checks.findings import Findings
from casino.proof.database.rollups import check_rollups, repair_rollups
from ledger import clock
from ledger.models import NotableEvent, Player
from tables import models
from tables.blackjack.odds.alarm import Tally, assess
from tables.blackjack.rules import Rules
from tables.coaching import returns, stored_odds
from tables.models import RollupProgress, Total
from tables.reading.rollups import ALL_TIME, ROLLUPS
from tables.reading.sums import Sums
from tables.streams.table import QUARTER_HOUR
from tables.writing import cashier, rolling_up, tasks
from tables.writing.rolling_up import roll_up
from tests.support.gambler import Gambler

# These have summer time, offsets of 45 and 30 minutes, and the earliest and latest days of all.
ZONES = ["UTC", "Europe/Paris", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Santiago"]
ZONES += ["Pacific/Kiritimati", "Etc/GMT+12"]
SQUARES = [field.name for field in Total._meta.fields if field.name.endswith("squares")]


def invent_play(players, days, *, skipping=0, each_day=3):
    """Totals and top-ups for the days up to now, which is far quicker than playing them."""
    chance, rows, top_ups = random.Random(days), {}, []
    for number in range(each_day * skipping, each_day * days):
        at = clock.now() - number // each_day * clock.DAY - chance.randrange(clock.DAY)
        player, game = chance.choice(players).pk, chance.choice(["classic", "vegas"])
        key = {"table": game, "quarter": at - at % QUARTER_HOUR, "player_id": player, "game": game}
        sums = {name: chance.randrange(1, 900) for name in ("rounds", "bet", "staked", *SQUARES)}
        sums |= {"dealt": chance.randrange(2), "net": chance.randrange(-500, 500)}
        rows[*key.values(),] = Total(**key, game_version=1, **sums)
        top_ups.append(NotableEvent("invented", number, "chips_issued", at, player, number))
    Total.objects.bulk_create(rows.values(), ignore_conflicts=True)
    NotableEvent.objects.bulk_create(top_ups)


@pytest.fixture
def crowd(db):
    return [Player.objects.create(username=f"p{n}", is_bot=n == 0) for n in range(3)]


def faults(days=None):
    check_rollups(findings := Findings(), days)
    return [fault.message for fault in findings.faults]


def assert_reports_are_right(period):
    def counts(at, row):
        in_crowd = period.crowd in ("all", "bots" if row.player.is_bot else "people")
        return in_crowd and period.first.isoformat() <= clock.local_day(at) <= str(period.last)

    due = defaultdict(lambda: defaultdict(Figures))
    for row in Total.objects.select_related("player"):
        if counts(row.quarter, row):
            money = (row.bet, row.staked, row.net)
            day = date.fromisoformat(clock.local_day(row.quarter))
            due["day"][day,] += Figures(row.dealt, *money)
            due["game"][row.game, row.game_version] += Figures(row.dealt, *money)
            due["table"][row.table,] += Figures(row.dealt, *money)
            due["player"][row.player.username, row.player_id] += Figures(row.rounds, *money)
    assert list(totals.lines(period, "day")) == sorted(due["day"].items(), reverse=True)
    assert list(totals.lines(period, "game")) == sorted(due["game"].items())
    for by in ("table", "player"):
        by_stakes = sorted(due[by].items(), key=lambda line: (-line[1].staked, line[0]))
        assert list(totals.lines(period, by)) == by_stakes
    found = statement_for(period)
    assert found.play == sum(due["day"].values(), Figures())
    issued = NotableEvent.objects.filter(type="chips_issued").select_related("player")
    assert found.cashier == sum(row.amount for row in issued if counts(row.at, row))


def all_time():
    return Period(date(1969, 1, 1), date(2200, 1, 1))


@pytest.mark.slow
def test_any_period_is_right_in_any_zone_however_far_rolling_up_has_got(crowd, settings):
    invent_play(crowd, 150, each_day=2)
    chance = random.Random(1)
    for days in (70, 1000):
        roll_up(days)
        for settings.TIME_ZONE in ZONES:
            clock.local_day.cache_clear()
            first = clock.today() - timedelta(chance.randrange(160))
            last = chance.choice([clock.today(), first + timedelta(chance.randrange(150))])
            assert_reports_are_right(Period(first, last, chance.choice(["all", "people", "bots"])))
        assert_reports_are_right(all_time())
        assert faults() == []
    assert RollupProgress.objects.get().valid_until > clock.now() - clock.DAY
    own = Total.objects.filter(player=crowd[1]).values_list("rounds", "bet", "staked", "net")
    assert totals.lifetime(crowd[1].pk) == sum([Figures(*row) for row in own], Figures())


def test_play_after_the_clock_went_back_counts_at_once(ann, boss, play, go_to):
    for day in ("03-01", "03-20", "03-25"):
        go_to(f"{day} 12:00")
        play(ann, "win")
    go_to("04-01 12:00")
    tasks.roll_up_past_days()
    assert models.PlayerRollup.objects.get(span=ALL_TIME).rounds == 3
    go_to("03-20 12:00")
    late = Gambler(name="late")
    play(late, "lose")
    cashier.welcome(late.id, 500)
    play(ann, "blackjack")  # Her table's dates cannot go back, so this one is dated ahead.
    for when in ("03-20 13:00", "03-22 12:00", "04-02 12:00"):
        assert_reports_are_right(all_time())
        assert faults() == []
        go_to(when)
        roll_up()
    assert totals.total(all_time()).rounds == 5
    assert models.GameRollup.objects.get(span=ALL_TIME).rounds == 5


def test_a_day_that_changes_while_it_is_summed_is_summed_again(crowd, monkeypatch):
    invent_play(crowd, 3)
    store = rolling_up._store

    def overtaken(*arguments):
        Total.objects.update(net=F("net") + 1)
        return store(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(rolling_up, "_store", overtaken)
        roll_up()
    assert not models.GameRollup.objects.exists()
    roll_up()
    assert_reports_are_right(all_time())


def test_a_report_that_rolling_up_overtakes_counts_no_day_twice(crowd, monkeypatch):
    invent_play(crowd, 12)
    roll_up(1)
    due, plan = totals.total(all_time()), Sums._plan
    monkeypatch.setattr(Sums, "_plan", lambda sums: (plan(sums), roll_up(1))[0])
    assert totals.total(all_time()) == due


def test_any_damage_is_found_and_repaired(crowd):
    invent_play(crowd, 10)
    roll_up()
    for rollup in ROLLUPS:
        for span in rollup.spans:
            rows = rollup.model.objects.filter(span=span)
            first, last = rollup.amounts[0], rollup.amounts[-1]
            damages = [
                lambda rows=rows, last=last: rows.update(**{last: F(last) + 1}),
                lambda rows=rows, first=first: rows.update(**{first: 0}),
                rows.delete,
            ]
            before = set(rows.values_list())
            damages[rollup.spans.index(span) % 3]()
            assert rollup.model._meta.db_table in faults()[0]
            repair_rollups(corrections := Findings())
            assert corrections.fault_count
            assert set(rows.values_list()) == before
    assert faults() == []


def test_a_check_of_some_days_finds_a_stray_row_in_those_days(crowd):
    invent_play(crowd, 10)
    roll_up()
    stray = models.PlayerRollup.objects.filter(span=clock.DAY).values()[0]
    models.PlayerRollup.objects.create(**stray | {"start": 100 * clock.DAY})
    assert "for the UTC day 1970-04-11 are not" in faults([100])[0]
    assert faults([clock.now() // clock.DAY]) == []


@pytest.mark.parametrize(("days", "step"), [(40, 1), (200, 8)])
def test_each_point_of_a_return_is_the_return_after_its_day(days, step, crowd, odds):
    known = stored_odds.get_or_calculate(Rules())
    invent_play(crowd, days, each_day=1)
    roll_up(days - 5)
    rows = Total.objects.filter(game="classic")
    tallies = [
        (at, Tally(*row)) for at, *row in rows.values_list("quarter", *returns._TABLE_COLUMNS)
    ]
    points = returns.by_game()["classic", 1]
    assert len(points) == len({at // (step * clock.DAY) for at, _ in tallies})
    for day, assessment in points:
        so_far = sum([tally for at, tally in tallies if at < day + clock.DAY], Tally())
        assert assessment == assess([(so_far, known)])
    assert points[-1][1].bet == sum(tally.bet for _, tally in tallies)


def test_a_report_of_all_time_reads_only_the_sums_of_all_time(crowd):
    """Raising every shorter sum changes nothing, which shows that none of them is read."""
    invent_play(crowd, 70)
    roll_up()

    def reports():
        lines = [list(totals.lines(all_time(), by)) for by in ("game", "table", "player")]
        return lines, statement_for(all_time()), totals.lifetime(crowd[0].pk)

    before = reports()
    for rollup in ROLLUPS:
        raised = {name: F(name) + 1 for name in rollup.amounts}
        rollup.model.objects.exclude(span=ALL_TIME).update(**raised)
    assert reports() == before
    models.GameRollup.objects.update(bet=0)
    models.PlayerRollup.objects.update(bet=0)
    models.CashierRollup.objects.update(amount=0)
    assert all(now != then for now, then in zip(reports(), before, strict=True))


def test_sums_too_large_to_add_up_are_a_fault(crowd):
    invent_play(crowd, 10)
    roll_up()
    models.PlayerRollup.objects.filter(span=clock.DAY).update(bet=2**63 - 1)
    with transaction.atomic():
        found = Findings()
        # On PostgreSQL the overflow ends this test's transaction, which an audit does not hold.
        with suppress(InternalError):
            check_rollups(found)
        transaction.set_rollback(True)
    assert any("the 8 UTC days" in fault.message for fault in found.faults)
    repair_rollups(Findings())
    assert faults() == []
