"""Reports, the period statement, the dashboard and the return to player."""

import json
from datetime import date

import pytest
from django.db.models import F

from casino.console.queries.statement import statement_for
from casino.console.queries.totals import Period
from casino.console.tasks import store_chips_owed
from casino.proof.checks.findings import Findings
from casino.proof.database.rollups import repair_rollups
from ledger import clock
from ledger.models import NotableEvent, Player, Wallet
from tables import models
from tables.blackjack.rules import Rules
from tables.coaching import returns, stored_odds, tasks
from tables.writing import cashier, operating, protection
from tables.writing.rolling_up import roll_up
from tests.casino.console.pages import address, rows, spreadsheet, text
from tests.support.gambler import Gambler

# In Paris, summer time begins on the middle day, which lasts 23 hours.
DAYS = {"first": "2099-03-28", "last": "2099-03-30"}


@pytest.fixture
def three_days(boss, ann, play, stack, go_to):
    go_to("03-28 12:00")
    robot = Gambler(game="vegas", name="=cmd|robot")
    Player.objects.filter(id=robot.id).update(is_bot=True)
    play(ann, "lose", 4000)
    play(robot, "blackjack", 500)
    go_to("03-28 23:58")
    stack("6S 9H 5D 8C TS")
    ann.deal(1000)
    protection.set_limits(ann.id, {"daily_loss": 90_000}, "player", ann.id)
    go_to("03-29 00:01")
    ann.play("double")
    cashier.adjust(ann.id, -250, boss.pk, "Overpaid", None)
    operating.save_game("classic", Rules(max_bet=60_000), boss.pk, "Higher")
    go_to("03-29 23:50")
    play(ann, "push", 700)
    go_to("03-30 00:10")
    play(robot, "lose", 300)
    operating.void_round(robot.table, robot.bet(900)["view"]["round"], None, "Test")
    ann.bet(1500)
    return robot


def report(console, by, **query):
    return spreadsheet(console.get(address("report-csv", by), DAYS | query))[1:]


def test_a_round_counts_on_the_local_day_that_it_settles(console, three_days):
    assert report(console, "day") == [
        ["2099-03-30", "1", "3.00", "3.00", "0.00", "3.00", "0.00"],
        ["2099-03-29", "2", "17.00", "27.00", "47.00", "-20.00", "217.65"],
        ["2099-03-28", "2", "45.00", "45.00", "12.50", "32.50", "27.78"],
    ]
    assert rows(console.get(address("reports"), DAYS))[-2:] == [
        "Sat 28 Mar 2099 2 45.00 45.00 12.50 +32.50 27.78%",
        "Total 5 65.00 75.00 59.50 +15.50 76.15%",
    ]


def test_a_change_of_rules_starts_a_new_line(console, three_days):
    lines = [line[:3] for line in report(console, "game")]
    assert lines == [["classic", "1", "2"], ["classic", "2", "1"], ["vegas", "1", "2"]]


def test_bots_are_set_apart_and_a_name_stays_text_in_a_spreadsheet(console, three_days, ann):
    assert [line[0] for line in report(console, "player")] == ["ann", "'=cmd|robot"]
    assert [line[0] for line in report(console, "table", crowd="people")] == [ann.table]
    assert [line[0] for line in report(console, "table", crowd="bots")] == [three_days.table]


def test_a_shared_round_counts_once_for_its_table_and_once_for_each_player(console, stack, go_to):
    go_to("03-28 12:00")
    stack("AS AH 9H KD KS 9C")
    pair = [Gambler("classic"), Gambler("classic")]
    for spot, gambler in enumerate(pair, 1):
        gambler.bet(first_spot=spot)
    for gambler in pair:
        gambler.play("deal")
    assert [line[:2] for line in report(console, "table")] == [["classic", "1"]]
    assert [line[2] for line in report(console, "player")] == ["1", "1"]


def statement(console, **query):
    _, *lines, last = spreadsheet(console.get(address("statement-csv"), query))
    assert list(last) == ["Transfers", "0.00"]
    return [chips for _, chips in lines]


def test_the_statement_reconciles_with_chips_held_over_midnight(console, three_days):
    expected = {
        "2099-03-28": ["1000.00", "1000.00", "0.00", "32.50", "1967.50", "1967.50", "0.00"],
        "2099-03-29": ["1967.50", "0.00", "-2.50", "-20.00", "1985.00", "1985.00", "0.00"],
        "2099-03-30": ["1985.00", "0.00", "0.00", "3.00", "1982.00", "1982.00", "0.00"],
    }
    assert {day: statement(console, first=day, last=day) for day in expected} == expected
    page = text(console.get(address("statement"), {"first": "2099-03-29", "last": "2099-03-30"}))
    assert "The books reconcile to the cent" in page
    assert "Opening chips owed The wallets: 1,957.50 in balances, 10 held" in page
    assert "1,967 in balances, 15 held" in page
    for crowd, closing in {"people": "977.50", "bots": "1004.50"}.items():
        assert statement(console, **DAYS, crowd=crowd)[-3:] == [closing, closing, "0.00"]


@pytest.mark.parametrize(
    ("model", "column"), [(models.Total, "net"), (NotableEvent, "amount"), (Wallet, "balance")]
)
def test_the_statement_shows_a_cent_out_of_place_in_any_source(model, column, console, three_days):
    model.objects.filter(player_id=three_days.id).update(**{column: F(column) + 1})
    assert "The books do not reconcile" in text(console.get(address("statement"), DAYS))


MIDDLE_DAY = date(2099, 3, 29), date(2099, 3, 29)


def store_midnights():
    for _ in range(3):
        store_chips_owed()


@pytest.mark.parametrize("crowd", ["all", "people", "bots"])
def test_stored_midnights_give_the_same_statement_and_no_wallet_is_read(three_days, crowd):
    searched = statement_for(Period(*MIDDLE_DAY, crowd))
    store_midnights()
    roll_up()
    Wallet.objects.all().delete()
    assert statement_for(Period(*MIDDLE_DAY, crowd)) == searched


@pytest.mark.parametrize(("model", "column"), [(models.Total, "net"), (NotableEvent, "amount")])
def test_stored_midnights_hide_no_cent_out_of_place(model, column, three_days, ann):
    store_midnights()
    model.objects.filter(player_id=ann.id).update(**{column: F(column) + 1})
    found = statement_for(Period(*MIDDLE_DAY))
    assert (found.opening.total, found.closing.total) == (196_750, 198_500)
    assert found.difference < 0


def test_a_damaged_midnight_is_not_used_and_a_rebuild_drops_it(three_days):
    searched = statement_for(Period(*MIDDLE_DAY))
    store_midnights()
    assert models.OwedAtMidnight.objects.update(balance=F("balance") + 1) == 6
    assert statement_for(Period(*MIDDLE_DAY)) == searched
    repair_rollups(Findings())
    assert not models.OwedAtMidnight.objects.exists()


def test_stored_midnights_follow_the_time_zone_and_the_clock(three_days, settings, go_to):
    def stored():
        moments = models.OwedAtMidnight.objects.values_list("at", flat=True)
        return {clock.iso(at)[5:16] for at in moments}

    store_midnights()
    assert stored() == {"03-27T23:00", "03-28T23:00", "03-29T22:00"}
    settings.TIME_ZONE = "Asia/Kathmandu"
    clock.local_day.cache_clear()
    searched = statement_for(Period(*MIDDLE_DAY))
    store_midnights()
    assert stored() == {"03-27T18:15", "03-28T18:15", "03-29T18:15"}
    assert statement_for(Period(*MIDDLE_DAY)) == searched
    go_to("03-28 12:00")
    cashier.welcome(Player.objects.create(username="late").pk, 500)
    found = statement_for(Period(*MIDDLE_DAY))
    assert (found.opening.total, found.difference) == (searched.opening.total + 500, 0)
    store_chips_owed()
    assert max(stored()) == "03-27T18:15"


@pytest.mark.sqlite_only
def test_a_period_that_cannot_be_used_says_why_and_downloads_nothing(console):
    cases = [
        ({"first": "2030-01-02", "last": "2030-01-01"}, "ends before it begins"),
        ({"last": "9999-12-31"}, "Enter a valid date"),
        ({"first": "soon"}, "Enter a valid date"),
        ({"crowd": "cats"}, "Select a valid choice"),
    ]
    for path in (address("report-csv", "day"), address("statement-csv"), address("statement")):
        for query, problem in cases:
            assert problem in text(console.get(path, query))


def test_the_dashboard_sums_up_the_floor(console, three_days, ann):
    response = console.get(address("index"))
    page = text(response)
    for figure in (
        "Players now 2",
        "Tables in play 1",
        "Revenue today +3.00 on 3 staked",
        "Return to player 76.15% 5 rounds",
        "Chips owed 1,982 15 held",
        f"Won ann {ann.table}-2 20.00 =cmd|robot",
    ):
        assert figure in page
    stakes, wins, revenue = json.loads(response.context["chart"].data)["datasets"]
    assert stakes["data"][-4:] == ["0.00", "45.00", "27.00", "3.00"]
    assert (wins["data"][-1], revenue["data"][-2]) == ("0.00", "-20.00")
    people = console.get(address("index"), {"crowd": "people"})
    assert "Chips owed 977.50" in text(people)
    assert [win.name for win in people.context["wins"]] == ["ann"]


def test_last_month_is_a_whole_month(console, go_to):
    go_to("03-31 12:00")
    presets = console.get(address("reports")).context["form"].presets()
    assert presets["Last month"] == (date(2099, 2, 1), date(2099, 2, 28))


def test_a_player_who_cannot_lose_is_listed_and_their_game_flagged(console, ann, play, odds, go_to):
    stored_odds.get_or_calculate(Rules())
    go_to("06-01 12:00")
    play(Gambler(name="honest"), "win")
    page = text(console.get(address("returns")))
    assert "within chance" in page
    assert "No player has done better" in page
    go_to("06-02 12:00")
    for _ in range(25):
        play(ann, "blackjack")
    response = console.get(address("returns"))
    game, player = rows(response)
    assert game.startswith("classic, v1 26 260.00 99.54%")
    assert game.endswith("248.08% the house did worse than chance allows")
    assert player.startswith("ann 25 250.00 +375.00")
    actual, _, high, low = json.loads(response.context["histories"]["classic, v1"].data)["datasets"]
    assert actual["data"] == [200, 248.08]
    assert low["data"][0] < low["data"][1] < 99.54 < high["data"][1] < high["data"][0]
    tasks.watch_returns()
    assert "Improbable player ann Returned 250.00%" in rows(console.get(address("significant")))[0]


@pytest.mark.slow
def test_retiring_a_game_does_not_split_its_reports(console, ann, play):
    stored_odds.get_or_calculate(Rules())
    play(ann, "win")
    for retired in (True, False):
        operating.set_game_retired("classic", retired, None, "A rest")
    play(ann, "lose")
    operating.save_game("classic", Rules(max_bet=9000), None, "Lower")
    play(ann, "push")
    lines = [row.split()[:4] for row in rows(console.get(address("report", "game")))[:-1]]
    assert lines == [["classic", "version", "1", "2"], ["classic", "version", "4", "1"]]
    lives = {key: [each.rounds for _, each in days] for key, days in returns.by_game().items()}
    assert lives == {("classic", 1): [2], ("classic", 4): [1]}
