import re

import pytest

from tables.blackjack.rules import Rules
from tables.writing import operating, protection
from tests.casino.console.pages import address, every_page, rows, text
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only


def test_a_players_page_has_their_net_limits_rounds_and_statement(console, boss, ann, play):
    play(ann, "blackjack", 500)
    play(ann, "lose", 200)
    protection.set_limits(ann.id, {"daily_loss": 5000}, "player", ann.id)
    protection.set_limits(ann.id, {"daily_loss": 9000}, "player", ann.id)
    protection.set_limits(ann.id, {"daily_loss": 7000}, "operator", boss.pk, "Asked")
    page = text(console.get(address("player", ann.id)))
    assert "Balance 1,005.50" in page
    assert "Net result +5.50" in page
    assert "Staked 7 in 2 rounds" in page
    assert re.search(r"Daily loss limit 50 50, then 90 from [^a-z]+\w+ [0-9, :]+ 70 ", page)
    assert "blackjack 5.00 +7.50" in page
    assert "Welcome chips 0.00 +1,000.00 1,000.00" in page


def test_the_whole_statement_runs_on_from_line_to_line(console, ann, play):
    for outcome in ("win", "lose") * 7:
        play(ann, outcome)
    movements, pages = every_page(console, address("player-statement", ann.id))
    assert (len(movements), pages) == (29, 2)
    assert [each.before for each in movements] == [p.line.event.balance for p in movements[1:]] + [
        0
    ]


def test_the_balance_is_found_at_any_past_moment(console, ann, stack, go_to):
    stack("TS 9H TD 8C")
    go_to("06-01 10:00")
    ann.deal(2500)
    protection.set_limits(ann.id, {"daily_loss": 5000}, "player", ann.id)
    go_to("06-01 10:02")
    ann.play("stand")
    expected = {
        "2001-01-01T00:00": "The wallet had no chips yet.",
        "2099-06-01T09:59:59": "The balance was 1,000 , with 0 held.",
        "2099-06-01T10:01": "The balance was 975 , with 25 held.",
        "2099-06-01T10:05": "The balance was 1,025 , with 0 held.",
    }
    for moment, sentence in expected.items():
        assert sentence in text(console.get(address("player", ann.id), {"at": moment}))


def test_a_table_is_shown_as_it_stood_at_any_past_moment(console, ann, stack, go_to):
    stack("TS 9H TD 8C")
    go_to("06-01 10:00")
    dealt = ann.deal()["view"]["version"]
    go_to("06-01 10:02")
    latest = ann.play("stand")["view"]["version"]
    path = address("table", ann.table)
    then = console.get(path, {"at": "2099-06-01T10:01"})
    assert f'/still?version={dealt}"' in then.text
    assert "At 1 Jun 2099, 10:01:00 playing Round 1" in text(then)
    assert f'/still?version={latest}"' in console.get(path).text
    assert "had not opened yet" in text(console.get(path, {"at": "2001-01-01T00:00"}))


def test_the_live_view_is_sent_again_only_when_the_table_has_moved(console, ann):
    seen = {"seen": ann.view["version"]}
    assert console.get(address("table", ann.table), seen).status_code == 204
    ann.bet()
    assert console.get(address("table", ann.table), seen).status_code == 200


def test_shoes_run_from_shuffle_to_shuffle_across_pages(console, play, rounds_read):
    operating.save_game("short", Rules(decks=2, penetration=10, shuffle_seconds=0), None, "Test")
    bob = Gambler(game="short")
    for outcome in ("win", "lose", "push", "lose", "win", "push", "lose"):
        play(bob, outcome)  # Four cards each, so the cut card comes out in every third round.
    rounds_read(5)
    found, pages = every_page(console, address("shoes", bob.table))
    told = [(shoe.first.number, shoe.last.number, shoe.staked, shoe.revenue) for shoe in found]
    assert (told, pages) == ([(7, 7, 1000, 1000), (4, 6, 3000, 0), (1, 3, 3000, 0)], 2)


def test_an_overdue_table_is_flagged_on_the_floor_and_the_dashboard(console, ann, wait):
    ann.bet()
    assert "no overdue deadlines" in text(console.get(address("index")))
    wait(310, sweep=False)
    assert "1 overdue deadline" in text(console.get(address("index")))
    assert re.fullmatch(
        f"{ann.table} classic ann .* overdue",
        rows(console.get(address("tables", show="running")))[-1],
    )
