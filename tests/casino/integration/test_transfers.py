from datetime import timedelta

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from casino.accounts.access import closing
from casino.accounts.records import statement
from casino.console.queries.statement import statement_for
from casino.console.queries.totals import Period
from casino.integration import keys, players
from ledger import clock, feed, packing
from ledger.clock import today
from ledger.models import Event, Pack
from ledger.wallets.decide import MOST_TRANSFERRED
from ledger.wallets.stream import read_wallet_state
from tables.models import CashierRollup
from tables.writing import operating, protection
from tables.writing.players import enrol
from tables.writing.rolling_up import roll_up
from tests.support.gambler import Gambler


class Shop:
    def __init__(self, name="shop", scopes=("transfers",)):
        self.client = Client(headers={"Authorization": f"Bearer {keys.make(name, scopes)}"})

    def get(self, path):
        return self.client.get(f"/api/v1/operator/{path}")

    def post(self, body, owner="players/ann"):
        return self.client.post(f"/api/v1/operator/{owner}/transfers", body, "application/json")

    def move(self, id, amount, owner="players/ann"):
        """The answer, or else the code of the refusal."""
        answer = self.post({"id": id, "amount": amount}, owner).json()
        return answer["error"]["code"] if "error" in answer else answer


@pytest.fixture
def shop(db):
    return Shop()


@pytest.fixture
def ann(db):
    return players.make("ann")


@pytest.mark.slow
def test_a_repeat_is_answered_as_before_whatever_has_happened_since(shop, ann):
    shop.move("first", 100)
    made = shop.move("ann/7 é", 5000)
    assert (made["player"], made["amount"], made["balance"]) == (ann.pk, 5000, 5100)
    for number in range(100):
        shop.move(f"out {number}", -51)
    protection.take_break(ann.pk, clock.HOUR)
    packing.pack_up_to(clock.NEVER)
    assert Pack.objects.filter(stream=f"wallet:{ann.pk}", first_version=2).exists()
    assert shop.move("ann/7 é", 5000) == Shop("replacement").move("ann/7 é", 5000) == made
    assert shop.get("transfers/ann%2F7%20%C3%A9").json() == made
    assert read_wallet_state(ann.pk).balance == 0


def test_an_id_serves_one_transfer_and_a_refusal_does_not_use_it(shop, ann):
    players.make("bob")
    assert shop.move("a", -1) == "insufficient_funds"
    assert shop.get("transfers/a").status_code == 404
    assert shop.move("a", 5)["balance"] == 5
    assert shop.move("a", 6) == shop.move("a", -5) == "id_reused"
    assert shop.move("a", 5, "players/bob") == "id_reused"
    assert shop.move("a", 5, "players/nobody") == "not_found"
    assert Event.objects.filter(type="chips_transferred").count() == 1


def test_held_chips_stay(shop, ann):
    shop.move("in", 1500)
    gambler = Gambler()
    gambler.id, gambler.table = ann.pk, operating.open_private_table(ann.pk, "classic")
    gambler.bet(1000)
    refusal = shop.post({"id": "out", "amount": -501}).json()["error"]
    assert refusal["code"] == "insufficient_funds"
    assert "1,000 are held" in refusal["message"]
    made = shop.move("out", -500)
    assert (made["balance"], made["held"]) == (0, 1000)


def test_unusable_input_is_refused(shop, ann):
    amounts = [0, 1.5, 1.0, "100", True, None, MOST_TRANSFERRED + 1, -MOST_TRANSFERRED - 1, 10**30]
    bodies = [{"id": "a", "amount": amount} for amount in amounts]
    bodies += [{"id": id, "amount": 1} for id in ("", "a" * 201, 7, None, "a\n", "\ud800")]
    for body in [*bodies, {"amount": 1}, {"id": "a", "amount": 1, "currency": "EUR"}, "{"]:
        assert shop.post(body).json()["error"]["code"] == "bad_input", body
    assert shop.move("full", MOST_TRANSFERRED)["balance"] == MOST_TRANSFERRED
    assert shop.move("more", 1) == "bad_input"


@pytest.mark.parametrize(
    "exclude",
    [
        lambda player: protection.take_break(player, clock.HOUR),
        lambda player: protection.set_suspended(player, True, None, "Under review"),
    ],
)
def test_chips_only_leave_a_player_who_may_not_play(shop, ann, exclude):
    shop.move("in", 500)
    exclude(ann.pk)
    assert (shop.move("more", 1), shop.move("out", -500)["balance"]) == ("excluded", 0)


def test_chips_come_back_from_a_closed_account(shop, ann):
    made, closed, stranger = shop.move("in", 500), f"closed-players/{ann.pk}", enrol("player")
    assert shop.move("out", -500, closed) == "not_found"
    players.close(ann, None)
    closing.close(stranger)
    assert shop.move("in", 500) == made
    assert shop.get(closed).json() == {"id": ann.pk, "balance": 500}
    assert shop.move("more", 1, closed) == "excluded"
    assert shop.move("out", -500, closed)["balance"] == 0
    for other in (stranger.pk, 10**30):
        assert shop.move("other", -1, f"closed-players/{other}") == "not_found"


def test_a_retry_gets_the_first_answer_after_its_player_was_closed_and_made_again(shop, ann):
    made = shop.move("in", 500)
    players.close(ann, None)
    again, _ = players.make("ann"), players.make("bob")
    assert shop.move("in", 500) == made
    assert shop.move("in", 501) == shop.move("in", 500, "players/bob") == "id_reused"
    assert read_wallet_state(again.pk).balance == 0


@pytest.mark.parametrize(("balance", "taken"), [(0, 0), (300, 300), (500, 500), (800, 500)])
def test_up_to_takes_what_there_is_and_only_once(shop, ann, balance, taken):
    shop.move("in", balance)
    withdrawal = {"id": "out", "amount": -500, "up_to": True}
    made = shop.post(withdrawal).json()
    assert (made["amount"], made["balance"]) == (-taken, balance - taken)
    shop.move("more", 1000)
    assert shop.post(withdrawal).json() == shop.move("out", -500) == made
    assert shop.post(withdrawal | {"amount": -300}).json()["error"]["code"] == "id_reused"
    assert read_wallet_state(ann.pk).balance == balance - taken + 1000
    call_command("audit", verbosity=0)


def test_the_ledger_names_the_key_and_not_the_id(shop, ann):
    made = shop.move("annabel-1", 500)
    payload = Event.objects.get(type="chips_transferred").payload
    assert "annabel" not in payload
    assert made["reference"] in payload
    assert statement.newest(ann.pk, 99, 1).rows[0].event.actor == keys.ApiKey.objects.get().pk


def test_the_feed_reports_a_transfer_once(shop, ann):
    feed.add_reader("test")
    shop.move("in", 500)
    made = shop.move("in", 500)
    items = Shop("reader", ["feed"]).get("feed").json()["results"]
    assert [item["data"] for item in items if item["type"] == "chips.transferred"] == [
        {key: made[key] for key in ("player", "reference", "amount", "balance")}
        | {"outside_id": ann.outside.outside_id}
    ]


def test_the_players_statement_has_them_in_both_languages(shop, ann, client):
    shop.move("in", 500)
    shop.move("out", -200)
    client.force_login(ann, "django.contrib.auth.backends.ModelBackend")
    lines = {
        "en": ("Transfer in", "Transfer out"),
        "fr": ("Transfert entrant", "Transfert sortant"),
    }
    for language, words in lines.items():
        page = client.get("/statement", headers={"Accept-Language": language}).text
        assert all(each in page for each in words)


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_the_console_shows_them_without_burying_the_rest(shop, ann, console_client):
    console = console_client()
    shop.move("in", 12_300)
    protection.set_suspended(ann.pk, True, None, "Under review")
    for number in range(60):
        shop.move(f"out {number}", -5)
    everything = console.get("/admin/significant/").text
    assert "Under review" in everything
    assert "-0.05" not in everything.replace("−", "-")
    assert ": shop" in console.get("/admin/significant/?kind=transfers").text
    page = console.get(reverse("admin:ledger_player_change", args=[ann.pk])).text
    for words in ("Under review", "Transfer out", ": shop"):
        assert words in page

    assert "Transfers,120.00" in console.get("/admin/statement.csv").getvalue().decode()


def test_the_period_statement_is_the_same_from_the_rollups(shop, ann, wait):
    shop.move("in", 12_300)
    shop.move("out", -300)
    period = Period(today() - timedelta(3), today() + timedelta(3), "all")
    unrolled = statement_for(period)
    assert (unrolled.transfers, unrolled.cashier, unrolled.difference) == (12_000, 0, 0)
    wait(5 * 86_400)
    roll_up()
    assert CashierRollup.objects.filter(type="chips_transferred").exists()
    assert statement_for(period) == unrolled
