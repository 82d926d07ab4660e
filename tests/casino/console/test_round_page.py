import re

import pytest

from ledger.models import Event
from tables import models
from tables.blackjack.croupier import hole_index
from tables.wording.names import card_name
from tables.writing import dealing, operating
from tests.casino.console.pages import address, rows, text
from tests.casino.proof.owner import Owner
from tests.support.gambler import Gambler

pytestmark = pytest.mark.sqlite_only


def cards(response):
    return re.findall(r'class="playing-card[^>]*aria-label="([^"]*)"', response.text)


def test_a_round_tells_its_cards_events_money_and_rules(console, ann, stack):
    stack("6S 9H 5D 8C TS")
    ann.deal(1000)
    round = ann.play("double")["view"]["last_round"]
    response = console.get(address("round", round))
    assert cards(response) == [
        "9 of hearts", "8 of clubs", "6 of spades", "5 of diamonds", "10 of spades",
    ]  # fmt: skip
    assert [row.partition(" ann ")[2] for row in rows(response)] == [
        "Stake placed 1,000.00 −10.00 990.00 10.00",
        "Stake placed 990.00 −10.00 980.00 20.00",
        "Payout on a stake of 20 980.00 +40.00 1,020.00 0.00",
    ]
    page, row = text(response), models.Round.objects.get()
    assert "ann doubles spot 1 for 10." in page
    assert "Blackjack pays 3:2" in page
    assert f'src="/rounds/{round}?embed=1"' in response.text
    versions = (row.first_version, row.last_version)
    for event in Event.objects.filter(stream=f"table:{ann.table}", version__range=versions):
        assert event.payload in page


def test_the_rules_shown_are_those_that_the_round_was_played_under(console, ann, play):
    round = play(ann, "win")
    operating.save_game("classic", operating.Rules(blackjack_pays="6:5"), None, "Meaner")
    assert "Blackjack pays 3:2" in text(console.get(address("round", round)))


def test_an_honest_round_gets_three_ticks(console, ann):
    page = text(console.get(address("round", ann.play_round())))
    assert all(f"{check} holds" in page for check in ("Chain", "Proof", "Payout"))


def test_a_stacked_round_fails_its_proof_alone(console, ann, stack):
    stack("2S 2S 2S 2S 2S 2S 5S 5S")
    page = text(console.get(address("round", ann.play_round())))
    assert all(verdict in page for verdict in ("Chain holds", "Proof fails", "Payout holds"))


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE ledger_event SET payload = 'junk' WHERE type = 'hand_settled'",
        "UPDATE ledger_event SET type = 'junk' WHERE type = 'bets_closed'",
        "UPDATE ledger_event SET payload = replace(payload, 'card\":\"', 'card\":\"Z')",
        "DELETE FROM ledger_event WHERE type = 'bet_placed'",
        "DELETE FROM ledger_event WHERE type = 'round_opened'",
        "DELETE FROM ledger_event WHERE type = 'round_settled'",
        "DELETE FROM ledger_event WHERE stream LIKE 'table:p%'",
    ],
)
def test_a_round_that_was_tampered_with_still_shows_and_fails(damage, console, ann):
    round = ann.play_round()
    Owner().run(damage)
    assert "Chain fails" in text(console.get(address("round", round)))


def test_an_open_round_shows_a_superuser_no_more_than_its_player(console, ann, stack):
    stack("TS 9H 6D")
    ann.deal()
    table = models.Table.objects.get(id=ann.table).current
    hole, seed = dealing.dealer().card(table, hole_index(table)), dealing.dealer().seed(table)
    response = console.get(address("round", f"{ann.table}-1"))
    assert cards(response) == ["9 of hearts", "a card face down", "10 of spades", "6 of diamonds"]
    assert seed not in response.text
    assert hole in ("TS", "9H", "6D") or card_name(hole) not in response.text
    assert rows(response)[0].endswith("Stake placed 1,000.00 −10.00 990.00 10.00")


def late_rows(console, round):
    return [row for row in rows(console.get(address("round", round))) if " event " in row]


def test_a_late_stand_is_set_beside_its_deadline(console, stack, wait):
    stack("TS 9H 6D 8C")
    bob = Gambler("classic", name="bob")
    seen = bob.deal()["view"]["version"]
    dealt_at = Event.objects.get(stream="table:classic", version=seen).at
    wait(23)
    assert bob.refusal("stand", version=seen) == "stale"
    response = console.get(address("round", "classic-1"))
    [late] = response.context["story"].late
    assert late.deadline == dealt_at + 20_000_000
    assert late.overdue == models.LateCommand.objects.get().arrived_at - late.deadline >= 3_000_000
    assert re.fullmatch(
        r"bob Stand event .* s after the deadline", *late_rows(console, "classic-1")
    )
    assert "bob stands on spot 1. (automatic)" in text(response)


def test_a_double_click_is_listed_as_in_time(console, ann, stack):
    stack("2S 9H 3D 8C 4S")
    seen = ann.deal()["view"]["version"]
    ann.play("hit")
    assert ann.refusal("hit", version=seen) == "stale"
    assert "In time, but the table had already moved on" in late_rows(console, f"{ann.table}-1")[0]


def test_the_deadline_shown_is_the_fresh_one_given_after_an_outage(console, ann, stack, wait):
    stack("TS 9H 6D 8C")
    seen = ann.deal()["view"]["version"]
    wait(100)
    operating.writer.order(ann.table, operating.Command("restart_clock"))
    restarted_at = Event.objects.get(type="clock_restarted").at
    wait(301)
    ann.refusal("hit", version=seen)
    [late] = console.get(address("round", f"{ann.table}-1")).context["story"].late
    assert late.deadline == restarted_at + 300_000_000


@pytest.mark.postgresql_too
@pytest.mark.parametrize(
    "id", ["classic-2", "classic-01", "classic", "nowhere-1", "classic-" + "9" * 30]
)
def test_a_round_that_does_not_exist_is_not_found(id, console):
    assert console.get(address("round", id)).status_code == 404
