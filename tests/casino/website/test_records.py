import csv
import io
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from casino.accounts.records import statement
from casino.serving.downloads import csv_response, in_chips
from casino.website.views.history import balance_chart
from ledger import clock
from tables.wording.amounts import chips
from tables.wording.times import moment
from tables.writing import cashier, operating
from tests.support.gambler import Gambler
from tests.support.page_client import LOSS, PUSH, WIN, downloaded, gambler_in, words


@pytest.fixture
def play(alice, stack):
    def one_round(cards, *amounts, gambler=alice):
        stack(cards)
        return gambler.play_round(*amounts)

    return one_round


def listed(page):
    return re.findall(r'href="/rounds/([\w-]+)"', page.text)


def pages(client, path):
    """Follows the links to older pages."""
    yield (page := client.get(path))
    while more := re.search(r'rel="next" href="([^"]+)"', page.text):
        yield (page := client.get(path.split("?")[0] + more[1].replace("&amp;", "&")))


def test_history_is_filtered_by_table_and_outcome(alice, hers, play):
    won, lost = play(WIN), play(LOSS)
    pushed = play(PUSH, gambler=gambler_in(hers, "vegas"))
    play(WIN, gambler=Gambler())
    alice.deal()
    operating.void_round(alice.table, 3, None, "Test")
    voided = f"{alice.table}-3"
    assert listed(hers.get("/history")) == [voided, pushed, lost, won]
    assert listed(hers.get(f"/history?table={alice.table}")) == [voided, lost, won]
    assert listed(hers.get("/history?outcome=win")) == [won]
    assert listed(hers.get("/history?outcome=voided")) == [voided]
    assert listed(hers.get(f"/history?outcome=push&table={alice.table}")) == []


def test_days_run_from_midnight_to_midnight_in_the_sites_zone(hers, play, wait):
    first_day = date.fromisoformat(clock.local_day(clock.now())) + timedelta(days=2)
    second_day = first_day + timedelta(days=1)
    search = hers.get(f"/history?last_day={first_day}").context["search"]
    assert clock.to_datetime(search.end).hour in (22, 23)
    wait((search.end - clock.now()) / clock.SECOND - 120)
    late = play(WIN)
    wait(121)
    early = play(LOSS, 3000)
    page = hers.get(f"/history?first_day={first_day}&last_day={first_day}")
    assert (listed(page), page.context["totals"]["net"]) == ([late], 1000)
    page = hers.get(f"/history?first_day={second_day}")
    assert (listed(page), page.context["totals"]["net"]) == ([early], -3000)
    assert page.context["chart"].first[1] == 101_000


def test_a_round_is_won_or_lost_by_its_net_result(alice, hers, play, stack):
    def played(gambler, cards, *moves):
        stack(cards)
        gambler.deal()
        return gambler.play(*moves)["view"]["last_round"]

    won, lost, pushed, blackjack = map(play, (WIN, LOSS, PUSH, "AS 9H KD 8C"))
    bust = played(alice, "TS 9H 6D TC KS", "hit")
    given_up = played(gambler_in(hers, "vegas"), "TS 9H 6D TC", "surrender")
    pushed_but_insured = played(alice, "TS AH 9D 8C", "insure", "stand")
    one_of_each = played(alice, "9S TH 9D 8C TS 8D", "split", "stand", "stand")
    for outcome, rounds in {
        "lose": [pushed_but_insured, given_up, bust, lost],
        "win": [blackjack, won],
        "push": [one_of_each, pushed],
        "bust": [bust],
        "surrender": [given_up],
        "blackjack": [blackjack],
    }.items():
        assert listed(hers.get("/history", {"outcome": outcome})) == rounds, outcome


def test_the_sums_are_those_of_the_rounds_listed(alice, hers, play, wait):
    for cards, days in ((WIN, 400), (LOSS, 40), (LOSS, 0), (PUSH, 0)):
        play(cards, 1000 + 100 * days)
        wait(days * 86_400)
    play(WIN, gambler=gambler_in(hers, "vegas"))
    operating.void_round(alice.table, alice.deal()["view"]["round"], None, "Test")
    for query, rounds in {
        "": 6,
        "outcome=lose": 2,
        "outcome=voided": 1,
        "outcome=bust": 0,
        f"table={alice.table}": 5,
        f"table={alice.table}&outcome=win": 1,
        "last_day=2999-01-01": 6,
        "first_day=1999-01-01&last_day=2999-01-01": 6,
    }.items():
        page = hers.get(f"/history?{query}")
        seats = page.context["page"].rows
        staked, net = sum(seat.staked for seat in seats), sum(seat.net for seat in seats)
        assert len(seats) == rounds
        figures = f"Rounds {rounds} Staked {chips(staked)} Net result {chips(net, signed=True)} "
        assert figures in words(page), query


def test_sums_that_stop_short_of_the_first_round_say_where(hers, play, wait, search_window):
    search_window(3)
    for cards in (WIN, WIN, LOSS, WIN, LOSS):
        play(cards)
    assert "All your rounds Rounds 5 Staked 50 " in words(hers.get("/history"))
    page = hers.get("/history?outcome=win")
    assert f"Since {moment(page.context['page'].searched_to)} Rounds 2 " in words(page)
    for _ in range(4):
        wait(3600)
        play(LOSS)
    assert re.search(r"Since [^.]+ Rounds 4 Staked 40 ", words(hers.get("/history")))


def test_paging_finds_every_match_once_however_far_back(hers, play, search_window, history_page):
    history_page(2)
    search_window(3)
    deals = [WIN, *[LOSS] * 9, WIN, WIN, WIN, LOSS]
    played = [(play(cards), cards) for cards in deals][::-1]
    for query, wanted in (("", (WIN, LOSS)), ("?outcome=win", (WIN,))):
        found = [each for page in pages(hers, f"/history{query}") for each in listed(page)]
        assert found == [round_id for round_id, cards in played if cards in wanted]


@pytest.mark.parametrize(
    "path",
    [
        *["/history?first_day=soon", "/history?last_day=9999-12-31", "/history?table=%00"],
        *["/history?first_day=0001-01-01", "/history?first_day=2026-02-02&last_day=2026-02-01"],
        *["/history?outcome=x", "/history?before=none-1", f"/history?before={10**30}"],
        *["/statement?before=-1", f"/statement?before={10**30}", "/statement?before=²"],
    ],
)
def test_an_unusable_query_is_refused_on_a_page(hers, path):
    page = hers.get(path)
    assert page.status_code in (400, 404)
    assert 'role="alert"' in page.text or "no such page" in page.text


def test_the_chart_runs_from_the_first_balance_to_the_last(alice, play, monkeypatch):
    assert balance_chart(alice.id, None, None) is None
    for cards in (WIN, WIN, LOSS, LOSS, LOSS):
        play(cards, 10_000)
    alice.bet()
    chart = balance_chart(alice.id, None, None)
    assert (chart.first[1], chart.last[1]) == (100_000, 90_000)
    assert chart.ticks == [130_000, 120_000, 110_000, 100_000, 90_000]
    monkeypatch.setattr("casino.website.views.history.POINTS", 3)
    assert balance_chart(alice.id, None, None).path == "M0 750L500 250L1000 1000"


def test_each_line_of_the_statement_has_the_balance_that_it_left(alice, hers, play, monkeypatch):
    monkeypatch.setattr(statement, "PAGE", 4)
    ended = play("AS 9H KD 8C", 500)
    hers.post("/account/limits", {"daily_loss": "500"})
    alice.bet(300)
    alice.bet(200)
    found = list(pages(hers, "/statement"))
    lines = [line for page in found for line in page.context["page"].rows][::-1]
    assert [(line.kind, line.amount, line.event.balance) for line in lines] == [
        ("Welcome chips", 100_000, 100_000),
        ("Stake placed", -500, 99_500),
        ("Payout", 1250, 100_750),
        ("Stake placed", -300, 100_450),
        ("Stake returned", 300, 100_750),
        ("Stake placed", -200, 100_550),
    ]
    assert set(listed(found[0])) == {ended}  # The open round has no replay yet.


@pytest.mark.parametrize(("language", "separator"), [("en", ","), ("fr", ";")])
def test_the_csv_adds_up_and_holds_no_formula(alice, hers, play, language, separator):
    play("AS 9H KD 8C", 500)
    cashier.adjust(alice.id, -25, None, '=SUM(A1), "x"\nmore', None)
    text = downloaded(hers.get("/statement.csv", headers={"Accept-Language": language}))
    header, *rows = csv.reader(io.StringIO(text.removeprefix("\ufeff")), delimiter=separator)
    assert header[4] == {"en": "Balance", "fr": "Solde"}[language]
    assert rows[-1][3] == {"en": "-0.25", "fr": "-0,25"}[language]
    assert (
        sum(Decimal(row[3].replace(",", ".")) for row in rows) * 100 == alice.wallet_state.balance
    )
    assert rows[-1][6] == '\'=SUM(A1), "x"\nmore'


def test_the_csv_has_times_that_a_spreadsheet_reads_with_their_offset_apart(hers, play, wait):
    noon = datetime(2099, 7, 1, 10, 0, 30, tzinfo=UTC)
    wait((clock.from_datetime(noon) - clock.now()) / clock.SECOND, sweep=False)
    play(WIN)
    *_, last = csv.DictReader(io.StringIO(downloaded(hers.get("/statement.csv"))[1:]))
    assert re.fullmatch(r"2099-07-01 12:0\d:\d\d", last["Time"])
    assert last["Time zone"] == "UTC+02:00"


def test_text_that_a_spreadsheet_would_run_is_quoted_and_numbers_are_not():
    rows = [["+1", "-1", "@a", "\t=b", "\r=c", "é", -1, in_chips(-1250), None]]
    text = downloaded(csv_response("x.csv", ["=h"], rows))
    assert text == "\ufeff'=h\r\n'+1,'-1,'@a,'\t=b,\"'\r=c\",é,-1,-12.50,\r\n"


def meter(client):
    page = client.get("/lobby").text
    seconds = re.search(r'id="session-clock" data-seconds="(\d+)"', page)[1]
    return int(re.search(r'id="session-net" data-cents="(-?\d+)"', page)[1]), int(seconds) // 600


def test_the_header_counts_play_since_the_last_rest_and_no_gift(alice, hers, play, wait):
    play(LOSS, 3000)
    wait(1200)
    play(WIN)
    cashier.adjust(alice.id, 50_000, None, "A gift", None)
    assert meter(hers) == (-2000, 2)
    wait(2701)
    assert meter(hers) == (0, 0)
    play(WIN, 700)
    assert meter(hers) == (700, 0)


def test_time_played_counts_from_the_first_bet_and_never_goes_back(alice, hers, stack, wait):
    stack(WIN)
    alice.deal()
    shown = []
    for step in (lambda: None, lambda: alice.play("stand"), alice.play_round):
        wait(100)
        step()
        shown.append(int(re.search(r'data-seconds="(\d+)"', hers.get("/lobby").text)[1]) // 100)
    assert shown == [1, 2, 3]


def test_the_coach_shows_accuracy_luck_and_the_costliest_mistake(hers, play):
    assert "nothing to review" in words(hers.get("/history/coach"))
    play(WIN)
    blunder = play("5S 6H 6D TC KS", 10_000)  # Stands on 11 against a 6, and wins.
    page = hers.get("/history/coach")
    assert "50% The chart’s move in 1 of 2 decisions" in words(page)
    assert "You chose Stand. The chart: Double" in words(page)
    luck, mistakes, edge = [cents for _, cents, _ in page.context["parts"]]
    assert luck + mistakes + edge == 11_000
    assert -9000 < mistakes < -7500
    step = int(re.search(rf"/rounds/{blunder}\?step=(\d+)", page.text)[1])
    assert hers.get(f"/api/v1/rounds/{blunder}").json()["events"][step]["type"] == "hand_stood"
