"""A room's chips are a book of their own."""

import json

import pytest
from django.core.exceptions import ValidationError

from casino.accounts.access import closing
from casino.accounts.records import personal_data
from casino.console.queries import round_lists, significant, story
from casino.website import history_search
from ledger import clock, feed
from ledger.models import NewFeedItem, Stack
from tables import models
from tables.coaching import reviews
from tables.writing import operating, protection, writer
from tests.support.room_table import STACK, RoomTable


@pytest.fixture
def table(db):
    return RoomTable()


def stack_of(member):
    return Stack.objects.values_list("balance", "held").get(player=member.id)


def shown_to(member):
    you = member.view["you"]
    return you["balance"], you["held"]


def test_play_moves_the_stack_and_never_the_wallet(table, stack):
    ann, bob = table.members
    wallets = [ann.wallet_state, bob.wallet_state]
    table.play_round(stack)
    assert shown_to(ann) == stack_of(ann) == (STACK + 1000, 0)
    assert shown_to(bob) == stack_of(bob) == (STACK - 1000, 0)
    you = ann.bet(2000)["view"]["you"]
    assert (you["balance"], you["held"]) == stack_of(ann) == (STACK - 1000, 2000)
    assert [ann.wallet_state, bob.wallet_state] == wallets


def test_one_batch_pays_each_book_its_own(table):
    ann = table.ann
    in_room = ann.request("bet", bets={1: 3000})
    ann.table = operating.open_private_table(ann.id, "classic")
    results = writer.submit([in_room, ann.request("bet", bets={1: 1000})])
    assert [result.refusal for result in results] == [None, None]
    assert shown_to(ann) == (99_000, 1000)
    assert stack_of(ann) == (STACK - 3000, 3000)


def test_a_daily_limit_neither_stops_nor_counts_a_stake(table, stack):
    protection.set_limits(table.bob.id, {"daily_stake": 500, "daily_loss": 500}, "player", None)
    table.play_round(stack, 5000)
    assert table.bob.wallet_state.allowance(clock.now(), clock.local_day(clock.now())) == 500


def test_a_break_or_a_suspension_stops_a_bet_at_once(table):
    protection.take_break(table.ann.id, clock.HOUR)
    protection.set_suspended(table.bob.id, True, None, "Under review")
    for spot, (member, reason) in enumerate([(table.ann, "break"), (table.bob, "suspension")], 1):
        error = member.send("bet", bets={spot: 1000})["error"]
        assert (error["code"], error["reason"]) == ("excluded", reason)


def test_the_house_counts_no_round_of_a_room(table, stack):
    feed.add_reader("test")
    NewFeedItem.objects.all().delete()
    table.play_round(stack, 50_000)
    assert models.Seat.objects.get(player=table.ann.id).net == 50_000
    assert not models.Total.objects.exists()
    assert not NewFeedItem.objects.filter(type="round.ended").exists()
    assert round_lists.largest_wins("all") == []
    assert not significant._LARGE_WINS.rows.exists()
    assert history_search.totals(table.ann.id, history_search.Search())["staked"] == 0
    assert reviews.recent_rounds(table.ann.id) == []


def test_a_member_finds_the_round_marked_with_its_room(table, stack, client):
    round = table.play_round(stack)
    client.force_login(table.ann.player)
    [listed] = client.get("/api/v1/rounds").json()["results"]
    assert (listed["id"], listed["room"], listed["net"]) == (round, table.room, 1000)
    assert client.get(f"/rounds/{round}").context["balances"] == (STACK, STACK + 1000)
    page = client.get("/history").text
    assert ">Private room<" in page
    assert "are not in these sums" in page
    data = json.loads(b"".join(personal_data.document(table.ann.player)))
    [own] = data["stacks"]
    assert (own["room"], own["balance"], len(own["events"])) == (table.room, STACK + 1000, 3)
    assert data["rounds"][0]["room"] == table.room


def test_the_console_tells_the_round_and_finds_its_payments(table, stack):
    told = story.tell(story.locate(table.play_round(stack)))
    assert told.check.payout.ok
    assert [each.line.event.balance for each in told.movements][-2:] == [STACK + 1000, STACK - 1000]


def test_the_coach_knows_what_the_stack_and_a_break_allowed(table, stack):
    stack("5S 5H 6D 6S 6H TC")
    table.deal()
    table.ann.play("stand")
    protection.take_break(table.bob.id, clock.HOUR)
    ended = [models.Round.objects.get(id=table.bob.play("stand")["view"]["last_round"])]
    for member, may_double in [(table.ann, True), (table.bob, False)]:
        [[choice]] = reviews.choices_made(ended, member.id).values()
        assert ("double" in choice.legal) == may_double


def test_a_stack_leaves_the_book_with_its_member(table):
    table.order("unseat", player=table.bob.id)
    assert stack_of(table.bob) == (0, 0)
    assert table.bob.wallet_state.balance == 100_000


def test_an_account_stays_open_while_its_stack_has_a_bet_down(table):
    table.ann.bet()
    with pytest.raises(ValidationError, match="chips on a table"):
        closing.close(table.ann.player)
    closing.close(table.bob.player)


def test_a_restore_gives_open_stakes_back_to_their_stacks(table, stack):
    stack("TS TH 9D TD 7C 9C")
    table.deal()
    assert stack_of(table.ann) == (STACK - 1000, 1000)
    operating.record_restore("From a backup")
    assert shown_to(table.ann) == stack_of(table.ann) == stack_of(table.bob) == (STACK, 0)
    assert table.ann.wallet_state.balance == 100_000
